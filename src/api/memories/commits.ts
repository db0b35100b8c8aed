// Commits in `recall` and `show`. They come from git's history, and are not memories.
import { KedgeError, toKedgeError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import type { RecallInput } from "../../model/schemas/memory.ts";
import { plural } from "../../model/text.ts";
import { isCommitId } from "../../model/vocabulary.ts";
import { type CommitFile, commitId, type IndexedCommit, readCommitIndex } from "../../recall/history/commit-index.ts";
import { type CommitMatch, commitExcerpt, findCommits } from "../../recall/history/find.ts";
import { unread } from "../../recall/history/tables.ts";
import { updateCommitIndex } from "../../recall/history/update.ts";
import { indexedTerms } from "../../recall/index/search-index.ts";
import { SERVED } from "../../store/index.ts";
import type { Environment } from "../locate.ts";
import { type Request, scopeOf } from "../request.ts";
import type { Hit } from "./memory-view.ts";

/** How much of a query a commit must cover to be listed at all, and to take a memory's place. */
const COVERAGE = { listed: 0.5, strong: 0.65 };

/** A commit of the integration branch whose message explains something. */
export interface CommitView {
  /** The start of its hash. */
  id: string;
  hash: string;
  /** When its author wrote it. */
  created_at: string;
  /** Redacted, and without trailers or the boilerplate of a pull request. */
  message: string;
  /** By their present names. */
  files: CommitFile[];
  symbols: string[];
  /** The hash of the commit that reverted it. */
  reverted_by: string | null;
  /** Such as "MAX_ATTEMPTS has since been changed to 3", if the branch no longer has a value that it set. */
  outgrown: string | null;
}

function viewOf({ hash, date_ms, message, files, symbols, reverted_by, outgrown }: IndexedCommit): CommitView {
  const created_at = new Date(date_ms).toISOString();
  return { id: commitId(hash), hash, created_at, message, files, symbols, reverted_by, outgrown };
}

export const staleNote = ({ reverted_by, outgrown }: Pick<CommitView, "reverted_by" | "outgrown">): string | null =>
  reverted_by ? `it was reverted by ${commitId(reverted_by)}` : outgrown;

export const fileNames = ({ files }: CommitView): string[] =>
  files.map(({ path, exists }) => (exists ? path : `${path} (deleted)`));

function hitOf({ commit, excerpt, coverage }: CommitMatch): Hit {
  const { id, created_at } = viewOf(commit);
  const { subject } = commit;
  const reason = staleNote(commit);
  return {
    ...{ id, key: null, kind: "commit", title: subject },
    ...{ snippet: excerpt || subject, tags: [] },
    ...{ freshness: reason ? "stale" : "unanchored", reason },
    ...{ agent: "git", origin: "derived", created_at, score: Number(coverage.toFixed(3)) },
  };
}

/** Indexes what is new, for a short while, so that no answer waits for a refresh or comes from a rewritten history. */
export async function catchUpOnCommits({ engine, workspace }: Request, { project }: Environment): Promise<void> {
  if (!workspace.hasCode || engine.isReadOnly) return;
  try {
    await updateCommitIndex(engine, project, Date.now() + LIMITS.historyWaitMs, 0);
  } catch (error) {
    // The index serves as it is, and a refresh reports the failure.
    if (toKedgeError(error).code === "INTERNAL") throw error;
  }
}

/** A commit has no kind, agent or tag. */
const leavesOutCommits = ({ kind, agent, tag }: RecallInput): boolean => !!(kind || agent || tag);

/** What to add to a search's result while the index lacks a part of the history. */
export function unreadCommits({ engine }: Request, input: RecallInput): { unread_commits?: number } {
  const left = leavesOutCommits(input) ? 0 : readCommitIndex(engine, ({ build }) => unread(build));
  return left ? { unread_commits: left } : {};
}

export const unreadNote = (count: number): string =>
  `${plural(count, "older commit is", "older commits are")} not indexed yet. \`kedge refresh\` reads the rest.`;

/**
 * Puts commits among the memories' `hits`. A strong match comes after the last memory that covers as much of the query,
 * and a weaker one only fills the room that is left.
 */
export function withCommits(request: Request, input: RecallInput, hits: Hit[], limit: number): Hit[] {
  if (leavesOutCommits(input)) return hits;
  const { engine, workspace } = request;
  const { author, between } = scopeOf(request, input);
  const text = input.query.trim();
  const path = (input.file !== undefined && workspace.pathOf(input.file)) || undefined;
  const named =
    isCommitId(text) && path === undefined && !author && !between
      ? readCommitIndex(engine, (index) => index.named(text))
      : undefined;
  if (named?.length) {
    const whole = (commit: IndexedCommit): Hit => hitOf({ commit, excerpt: commitExcerpt(commit, []), coverage: 1 });
    return [...named.map(whole), ...hits].slice(0, limit);
  }
  const near = (input.near ?? []).flatMap((file) => workspace.pathOf(file) || []);
  const found = readCommitIndex(engine, (index) => findCommits(index, text, { path, author, between }, near));
  const matches = found?.matches.filter(({ coverage }) => coverage >= COVERAGE.listed) ?? [];
  if (!found) return hits;
  // Sessions' work tells of a period better, but a file's memories do not replace its history.
  if (found.latest.length > 0 && path === undefined && hits.length > 0) return hits;
  if (matches.length === 0) return [...hits, ...found.latest.map(hitOf)].slice(0, limit);

  const placed = hits.map((hit) => {
    const terms = indexedTerms(engine.catalog.db, engine.catalog.memory(SERVED, { id: hit.id })?.doc ?? 0);
    return { hit, coverage: hit.id === text || hit.key === text ? 1 : found.coverageOf(terms) };
  });
  let earliest = 0;
  for (const [rank, match] of matches.slice(0, LIMITS.commitHits).entries()) {
    const { coverage } = match;
    const isStrong = coverage >= COVERAGE.strong;
    const after = isStrong ? placed.findLastIndex((other) => other.coverage >= coverage) + 1 : placed.length;
    // Many memories may mention a name in passing, so the best commit keeps the last place of a list that has several.
    const at = Math.max(earliest, isStrong && rank === 0 && limit > 2 ? Math.min(after, limit - 1) : after);
    placed.splice(at, 0, { hit: hitOf(match), coverage });
    earliest = at + 1;
  }
  return placed.slice(0, limit).map(({ hit }) => hit);
}

export function showCommit({ engine }: Request, id: string): CommitView {
  const [commit, other] = readCommitIndex(engine, (index) => index.named(id)) ?? [];
  if (other) throw new KedgeError("INVALID_INPUT", `Several commits start with ${id}.`, "Give more of the hash.");
  if (commit) return viewOf(commit);
  const remedy = `Kedge keeps only the integration branch's commits that explain something. Try \`git show ${id}\`.`;
  throw new KedgeError("NOT_FOUND", `There is no indexed commit ${id}.`, remedy);
}
