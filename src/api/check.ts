import { anchorsOf } from "../code/anchor-index.ts";
import type { Judge } from "../code/fresh/judge.ts";
import type { Verdict } from "../code/fresh/verdict.ts";
import { git, resolveCommit } from "../code/git.ts";
import { isSha } from "../code/tree/changes.ts";
import { KedgeError } from "../model/errors.ts";
import type { Anchor, CheckInput } from "../model/schemas.ts";
import type { Freshness } from "../model/vocabulary.ts";
import { scopeCondition } from "../store/scope.ts";
import { vouchedMemory } from "../store/vouch.ts";
import { type Request, scopeOf } from "./request.ts";

const BRIEF_MS = 2000;

export interface MemoryVerdict {
  id: string;
  key: string | null;
  freshness: Freshness;
  reason: string | null;
  /** Given for a memory that needs attention. */
  title?: string;
}

export interface Checked {
  verdicts: MemoryVerdict[];
  counts: Record<Freshness, number>;
}

interface Judged extends Verdict {
  doc: number;
  anchors: Anchor[];
}

/** Judges the memories that have an anchor whose file differs. The others are fresh, and need not even be read. */
export async function judgeChanged({ storage }: Request, judge: Judge, deadline: number): Promise<Map<number, Judged>> {
  const { db } = storage.catalog;
  const versions = db.all<{ path: string; hash: string | null; docs: string }>(
    "SELECT path, hash, json_group_array(doc) AS docs FROM anchors GROUP BY path, hash",
  );
  judge.tree.prefetch(versions.map(({ path }) => path));
  const judged = new Map<number, Judged>();
  for (const { path, hash, docs } of versions) {
    const state = judge.tree.read(path);
    if (state.kind === "file" && state.hash === hash) continue;
    for (const doc of JSON.parse(docs) as number[]) {
      if (judged.has(doc) || Date.now() > deadline) continue;
      const anchors = anchorsOf(db, doc);
      judged.set(doc, { ...(await judge.judge(anchors)), doc, anchors });
    }
  }
  return judged;
}

/** The verdicts that a person can wait for. If they are complete, every other anchored memory is fresh. */
export async function judgeBriefly(request: Request): Promise<{ verdicts: Map<number, Verdict>; isComplete: boolean }> {
  if (!request.workspace.hasCode) return { verdicts: new Map(), isComplete: false };
  const deadline = Date.now() + BRIEF_MS;
  const verdicts = await judgeChanged(request, request.workspace.judgeOf(), deadline);
  return { verdicts, isComplete: Date.now() <= deadline };
}

/** Fills the cache that hooks read. What one run has no time for, the next finds left over. */
export async function sweep(request: Request, deadline: number): Promise<void> {
  const { storage, workspace } = request;
  if (workspace.hasCode) await storage.read(() => judgeChanged(request, workspace.judgeOf(), deadline));
  workspace.cache.save();
}

/** A test of whether a stale memory held before the change from `base` to `head`, or was saved during it. */
function brokenSince(request: Request, base: string, head: string): (judged: Judged) => Promise<boolean> {
  const { top } = request.workspace.judgeOf().tree;
  const [from, to] = [resolveCommit(top, base), resolveCommit(top, head)];
  if (!from || !to) {
    const remedy = "Check the name. In a shallow clone, fetch that commit first.";
    throw new KedgeError(
      "NOT_FOUND",
      `${JSON.stringify(from ? head : base)} is not a commit in this repository.`,
      remedy,
    );
  }
  // As a pull request does, leave out what the base has gained since the branch left it.
  const start = git(top, ["merge-base", from, to])?.trim() ?? from;
  const [before, after] = [request.workspace.judgeOf(start), request.workspace.judgeOf(to)];
  const during = new Set(git(top, ["rev-list", `${start}..${to}`])?.split("\n"));
  return async ({ anchors }) => {
    const { freshness } = await before.judge(anchors);
    if (freshness !== "unknown") return freshness !== "stale";
    // Its code came after the base: with this change, or on some other branch.
    const isSavedDuring = anchors.some(({ commit }) => isSha(commit) && during.has(commit));
    return isSavedDuring || (await after.judge(anchors)).freshness === "stale";
  };
}

/** The verdict on every active memory, or under `diff` on those that a change has made stale. */
export async function check(request: Request, { ref, diff }: CheckInput): Promise<Checked> {
  const { storage, workspace } = request;
  const isBroken = diff === undefined ? undefined : brokenSince(request, diff, ref ?? "HEAD");
  const judged = await judgeChanged(request, workspace.judgeOf(ref), Infinity);
  const scope = scopeOf(request, { across_agents: true });
  const inScope = scopeCondition(scope);
  const memories = storage.catalog.db.all<{ doc: number; id: string; key: string | null; anchored: number }>(
    `SELECT doc, id, key, doc IN (SELECT doc FROM anchors) AS anchored FROM memories m
     WHERE status = 'active' AND ${inScope.sql} ORDER BY doc`,
    ...inScope.values,
  );
  const result: Checked = { verdicts: [], counts: { fresh: 0, drifted: 0, stale: 0, unknown: 0, unanchored: 0 } };
  for (const { doc, id, key, anchored } of memories) {
    const verdict = judged.get(doc);
    if (isBroken && !(verdict?.freshness === "stale" && (await isBroken(verdict)))) continue;
    const { freshness = anchored ? "fresh" : "unanchored", reason = null } = verdict ?? {};
    const [entry] = verdict && freshness !== "fresh" ? storage.catalog.memories(scope, "m.doc = ?", doc) : [];
    result.verdicts.push({
      id,
      key,
      freshness,
      reason,
      ...(entry && { title: vouchedMemory(storage, entry)?.title ?? "" }),
    });
    result.counts[freshness]++;
  }
  return result;
}
