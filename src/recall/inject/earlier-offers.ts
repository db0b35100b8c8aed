// Injects the decision, turn or commit that fits the session's task: at the prompt, or once a file confirms it.
import { anchorsOf } from "../../code/anchor-index.ts";
import { foldersOf } from "../../code/tree/tree.ts";
import { isoTime } from "../../model/dates.ts";
import { LIMITS } from "../../model/limits.ts";
import type { MemoryEntry } from "../../store/index.ts";
import { strongestFirst, type TaskMatch } from "../decisions/earlier-work.ts";
import { laterCommit } from "../decisions/same-subject.ts";
import { type SessionTask, saveTask } from "../decisions/session-task.ts";
import { gainFromFile } from "../decisions/task-fit.ts";
import { excerptOf } from "../excerpt.ts";
import { commitId, readCommitIndex } from "../history/commit-index.ts";
import type { Budget } from "./budget.ts";
import { entryLine } from "./fence.ts";
import { budgetOf, type InjectionTarget, type Offer, pack, SIZES } from "./pack.ts";
import type { Showable } from "./shown.ts";

/** Each injection for a task raises the bar for the next, since a runner-up is right less often. */
const RAISED_BAR = 0.5;
/** Past this many, later work on a file changes little. */
const MOST_SINCE = 12;

export type EarlierOffer = Omit<Offer, "entry"> & { entry: Showable };

const showable = (hash: string): Showable => ({ id: commitId(hash), text_hash: "" });

/** The commit, or a later one on its subject in its place. */
function commitOffers(target: InjectionTarget, start: string, budget: Budget): EarlierOffer[] {
  const [commit] =
    readCommitIndex(target.engine, (index) => index.named(start).map((one) => laterCommit(index, one) ?? one)) ?? [];
  if (!commit || commit.reverted_by || target.shown.has(showable(commit.hash))) return [];
  const { hash, date_ms, subject, message } = commit;
  const entry = showable(hash);
  const label = { id: entry.id, kind: "commit", created_at: isoTime(date_ms), agent: "git", origin: "derived" };
  const line = SIZES.whole
    .map((size) => [subject, excerptOf(message.slice(subject.length), [], size)].filter(Boolean).join(" — "))
    .map((text) => entryLine(label, commit.outgrown ? `${text} (${commit.outgrown})` : text))
    .find((candidate) => budget.take(candidate));
  return line ? [{ entry, line }] : [];
}

function memoryOffers(target: InjectionTarget, id: string, budget: Budget): EarlierOffer[] {
  const entries = target.engine.catalog.memories(target.scope, { id, status: "active" });
  return pack(target, entries, { budget, sizes: SIZES.whole });
}

function isShown({ engine, shown }: InjectionTarget, { id, paths }: TaskMatch): boolean {
  const entry = paths ? showable(id) : engine.catalog.memoryById(id);
  return entry !== undefined && shown.has(entry);
}

/** The first of the matches that can be served. One that has been shown still wins: the next best is no better for that. */
export function bestOffers(target: InjectionTarget, task: SessionTask, matches: TaskMatch[]): EarlierOffer[] {
  const { subagent } = target.session;
  const before = task.spent[subagent] ?? { matches: 0, tokens: 0 };
  const budget = budgetOf(LIMITS.taskTokens - before.tokens);
  const { left } = budget;
  for (const match of matches.filter(({ margin }) => margin >= RAISED_BAR * before.matches)) {
    if (isShown(target, match)) break;
    const offers = (match.paths ? commitOffers : memoryOffers)(target, match.id, budget);
    if (offers.length === 0) continue;
    const spent = { matches: before.matches + 1, tokens: before.tokens + left - budget.left };
    saveTask(target.session, { ...task, spent: { ...task.spent, [subagent]: spent } });
    return offers;
  }
  return [];
}

/** The task's matches that are tied to a file, the strongest first. `docs` are the memories anchored there. */
export function confirmedBy(target: InjectionTarget, task: SessionTask, path: string, docs: number[]): TaskMatch[] {
  const { engine, scope, session } = target;
  const { catalog } = engine;
  const here = { ...scope, docs };
  const id = task.matches.flatMap((match) => (match.paths ? [] : match.id));
  const folders = foldersOf(path);
  const pathsOf = ({ doc }: MemoryEntry): Set<string> =>
    new Set(anchorsOf(catalog.db, doc).map((anchor) => anchor.path));
  // To mention a folder says little of each file in it.
  const isOnFile = (paths: Set<string>): boolean => paths.has(path) || !folders.some((folder) => paths.has(folder));
  const anchored = id.length > 0 && docs.length > 0 ? catalog.memories(here, { id, status: "active" }) : [];
  const entries = anchored.filter((entry) => isOnFile(pathsOf(entry)));
  const tied = task.matches.filter(
    (match) => match.paths?.includes(path) ?? entries.some((entry) => entry.id === match.id),
  );
  if (tied.length === 0) return [];

  const commits = readCommitIndex(engine, (index) => index.changing(path, MOST_SINCE).commits) ?? [];
  const filter = { status: "active", origin: "captured", order: "newest", limit: 4 * MOST_SINCE } as const;
  const turns = catalog
    .memories(here, filter)
    .filter((turn) => turn.session !== session.session && pathsOf(turn).has(path));
  const workSince = ({ id }: TaskMatch): number => {
    const entry = entries.find((one) => one.id === id);
    // A commit that is not among the file's newest is older than all of them.
    const ms = entry?.created_ms ?? commits.find(({ hash }) => hash === id)?.date_ms ?? 0;
    const later = turns.filter((turn) => turn.created_ms > ms && turn.session !== entry?.session);
    return commits.filter(({ date_ms }) => date_ms > ms).length + new Set(later.map((turn) => turn.session)).size;
  };
  const gaining = tied.flatMap((match) =>
    match.standsOut ? [] : { ...match, margin: match.margin + gainFromFile(workSince(match)) },
  );
  const sure = tied.flatMap((match) => (match.standsOut ? { ...match, margin: RAISED_BAR } : []));
  return [...sure, ...gaining.sort(strongestFirst)];
}
