// `store.check`: judges whether each anchored memory still matches the code, in the work tree or at a commit.
import { anchoredDocs, anchoredOf, anchoredVersions } from "../../code/anchor-index.ts";
import type { Judge } from "../../code/fresh/judge.ts";
import { sweepVerdicts } from "../../code/fresh/sweep.ts";
import { FRESH, type ShownVerdict, shownVerdict, UNANCHORED, type Verdict } from "../../code/fresh/verdict.ts";
import { changeBetween } from "../../code/git/change-range.ts";
import { isSha } from "../../code/tree/changes.ts";
import type { Problem } from "../../model/errors.ts";
import type { PublishedProblem } from "../../model/published.ts";
import type { Anchor, CheckInput } from "../../model/schemas/memory.ts";
import type { Freshness } from "../../model/vocabulary.ts";
import { readVerified, SERVED, verifiedMemory } from "../../store/index.ts";
import { type Request, scopeOf } from "../request.ts";

const BRIEF_MS = 2000;

export interface MemoryVerdict extends ShownVerdict {
  id: string;
  key: string | null;
  /** Given for a memory that needs attention. */
  title?: string;
  /** For a published memory: its file, and the line of the claim in doubt. */
  file?: string;
  line?: number;
}

export interface Checked {
  verdicts: MemoryVerdict[];
  counts: Record<Freshness, number>;
  /** How many memories were to be checked, and how many of those are tied to code. */
  memories: number;
  anchored: number;
  /** What could not be checked, and why. Unless this is empty, the verdicts do not show that all is well. */
  unchecked: Unchecked[];
  /** The published files that are malformed or hold a secret. */
  problems: PublishedProblem[];
}

export interface PublishedChecked extends Omit<Checked, "counts"> {
  /** Whether there are any published files, or were before the change; and their ids. */
  hasFiles: boolean;
  ids: Set<string>;
}

export interface Unchecked extends Problem {
  /** Null where the problem is the whole store's. */
  id: string | null;
}

interface Judged extends Verdict {
  doc: number;
  anchors: Anchor[];
}

/** Judges the memories that have an anchor whose file differs. The others are fresh, and need not even be read. */
export async function judgeChanged(
  { engine, workspace }: Request,
  judge: Judge,
  deadline: number,
  only?: Set<number>,
): Promise<Map<number, Judged>> {
  const { db } = engine.catalog;
  const versions = anchoredVersions(db).filter(({ docs }) => !only || docs.some((doc) => only.has(doc)));
  judge.tree.prefetch(versions.map(({ path }) => path));
  const judged = new Map<number, Judged>();
  for (const { path, hash, docs } of versions) {
    const state = judge.tree.read(path);
    if (state.kind === "file" && state.hash === hash) continue;
    for (const doc of docs) {
      if (judged.has(doc) || only?.has(doc) === false || Date.now() > deadline) continue;
      const anchors = workspace.anchorsToJudge(anchoredOf(db, doc));
      judged.set(doc, { ...(await judge.judge(anchors)), doc, anchors });
    }
  }
  return judged;
}

/** Judges for two seconds at most. If the verdicts are complete, every other anchored memory is fresh. */
export async function judgeBriefly(request: Request): Promise<{ verdicts: Map<number, Verdict>; isComplete: boolean }> {
  if (!request.workspace.hasCode) return { verdicts: new Map(), isComplete: false };
  const deadline = Date.now() + BRIEF_MS;
  const verdicts = await judgeChanged(request, request.workspace.judgeOf(), deadline);
  return { verdicts, isComplete: Date.now() <= deadline };
}

/** Fills the verdict cache that hooks read, and says whether it is full. The next run goes on from where this stops. */
export async function cacheVerdicts({ engine, workspace }: Request, deadline: number): Promise<boolean> {
  return (
    !workspace.hasCode || sweepVerdicts(workspace, (query) => engine.read(() => query(engine.catalog.db)), deadline)
  );
}

/** The same for the published memories alone, which a hook may be waiting for. For use inside a read. */
export async function cachePublishedVerdicts(request: Request, deadline: number): Promise<void> {
  const docs = request.engine.catalog.memories(SERVED, { isPublished: true }).map(({ doc }) => doc);
  if (docs.length > 0 && request.workspace.hasCode)
    await judgeChanged(request, request.workspace.judgeOf(), deadline, new Set(docs));
}

/** Code that has not been merged is `unknown` too, but was looked for and found not to be there. */
const couldNotJudge = ({ freshness, notInHistory }: Verdict): boolean =>
  freshness === "unknown" && notInHistory !== "unmerged";

function unjudged(id: string, { reason }: Verdict): Unchecked {
  const remedy = `Make that code readable here, or tie the memory to other code with \`kedge confirm ${id} --anchor PATH\`.`;
  return { id, message: `${id}: ${reason}.`, remedy };
}

/**
 * Makes the function for `--diff`: given a memory's present verdict, it returns a verdict only if the change since
 * `base` made the memory stale, or if that cannot be told.
 */
function judgeOfChange(request: Request, base: string, judge: Judge): (now: Judged) => Promise<Verdict | undefined> {
  const { start, end, commits } = changeBetween(judge.tree.top, base, judge.tree.commit ?? "HEAD");
  const [before, after] = [request.workspace.judgeOf(start), request.workspace.judgeOf(end)];
  const changed = judge.tree.changesSince(start)?.changed;
  const isTouched = ({ path }: Anchor): boolean => !changed || changed.some((one) => `${path}/`.startsWith(`${one}/`));
  return async (now) => {
    const { anchors } = now;
    if (couldNotJudge(now)) return anchors.some(isTouched) || now.notInHistory === "unreadable" ? now : undefined;
    if (now.freshness !== "stale") return undefined;
    const then = await before.judge(anchors);
    if (then.freshness !== "unknown") return then.freshness === "stale" ? undefined : now;
    // The memory's code is newer than the base: it came with this change, or on some other branch.
    const isSavedDuring = anchors.some(({ commit }) => isSha(commit) && commits.has(commit));
    if (isSavedDuring || (await after.judge(anchors)).freshness === "stale") return now;
    // A shallow clone still holds all of the change, so what it lacks was stale before.
    return couldNotJudge(then) && then.notInHistory !== "shallow" ? then : undefined;
  };
}

export const noMemories = (): Checked => ({
  ...{ verdicts: [], memories: 0, anchored: 0, unchecked: [], problems: [] },
  counts: { fresh: 0, drifted: 0, stale: 0, unknown: 0, unanchored: 0 },
});

export function withPublished(own: Checked, published: PublishedChecked): Checked {
  const counts = { ...own.counts };
  for (const { freshness } of published.verdicts) counts[freshness]++;
  return {
    counts,
    verdicts: [...own.verdicts, ...published.verdicts],
    memories: own.memories + published.memories,
    anchored: own.anchored + published.anchored,
    unchecked: [...own.unchecked, ...published.unchecked],
    problems: published.problems,
  };
}

/** The verdict on every active memory, or under `diff` on those that a change has made stale. */
export async function check(
  request: Request,
  { ref, diff }: CheckInput,
  published: PublishedChecked,
): Promise<Checked> {
  const { engine, workspace } = request;
  const judge = workspace.judgeOf(ref);
  const judgeChange = diff === undefined ? undefined : judgeOfChange(request, diff, judge);
  const anchored = anchoredDocs(engine.catalog.db);
  const scope = { ...scopeOf(request, { across_agents: true }), view: "own" } as const;
  const stored = engine.catalog.memories(scope, { status: ["active", "quarantined"], order: "first saved" });
  // The file that the owner has published is what the team will get, and what a change can correct.
  const entries = stored.filter(({ id }) => !published.ids.has(id) || !engine.catalog.published.givesWay(id));
  const judged = await judgeChanged(request, judge, Infinity, new Set(entries.map(({ doc }) => doc)));
  const frozen = engine.frozen({ dryRun: true });
  const result: Checked = {
    ...noMemories(),
    memories: entries.length,
    anchored: entries.filter(({ doc }) => anchored.has(doc)).length,
    unchecked: frozen ? [{ id: null, message: frozen.message, remedy: frozen.remedy }] : [],
  };
  for (const entry of entries) {
    const { doc, id, key } = entry;
    const { doubt } = readVerified(engine, entry);
    if (doubt) {
      result.unchecked.push({ id, message: `${id} is withheld: ${doubt}.`, remedy: "Run `kedge status`." });
      continue;
    }
    const found = judged.get(doc);
    const verdict = judgeChange ? found && (await judgeChange(found)) : found;
    if (verdict && couldNotJudge(verdict)) result.unchecked.push(unjudged(id, verdict));
    if (judgeChange && verdict?.freshness !== "stale") continue;
    const shown = shownVerdict(verdict ?? (anchored.has(doc) ? FRESH : UNANCHORED));
    const { freshness } = shown;
    const title = verdict && freshness !== "fresh" && { title: verifiedMemory(engine, entry)?.title ?? "" };
    result.verdicts.push({ id, key, ...shown, ...title });
    result.counts[freshness]++;
  }
  return withPublished(result, published);
}
