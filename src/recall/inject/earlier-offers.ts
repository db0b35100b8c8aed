// Injects the decision, turn or commit that fits the session's task: at the prompt, or once a file confirms it.
import { anchorsOf } from "../../code/anchor-index.ts";
import { foldersOf } from "../../code/tree/tree.ts";
import { isoTime } from "../../model/dates.ts";
import { LIMITS } from "../../model/limits.ts";
import type { MemoryEntry } from "../../store/index.ts";
import { strongestFirst, type TaskMatch } from "../decisions/earlier-work.ts";
import { laterCommit } from "../decisions/same-subject.ts";
import { type SessionTask, saveTask } from "../decisions/session-task.ts";
import { gainFrom, type Tie } from "../decisions/task-fit.ts";
import { excerptOf } from "../excerpt.ts";
import { CommitIndex, type IndexedCommit } from "../history/commit-index.ts";
import type { Budget } from "./budget.ts";
import { amendedText, entryLine } from "./fence.ts";
import { budgetOf, type InjectionTarget, type Offer, pack, SIZES } from "./pack.ts";
import type { Showable } from "./shown.ts";

/** Each injection for a task raises the bar for the next, since a runner-up is right less often. */
const RAISED_BAR = 0.5;
/** Past this many, later work on a file changes little. */
const MOST_SINCE = 12;
const ID_CHARS = 12;

export type EarlierOffer = Omit<Offer, "entry"> & { entry: Showable };

const showable = (hash: string): Showable => ({ id: hash.slice(0, ID_CHARS), text_hash: "" });

const readCommits = <Result>({ engine }: InjectionTarget, use: (index: CommitIndex) => Result): Result | undefined =>
  CommitIndex.read(engine.storePaths.root, engine.settings, use);

function commitOffer(commit: IndexedCommit, budget: Budget, later?: IndexedCommit): EarlierOffer[] {
  const { hash, date_ms, subject, message } = commit;
  const entry = showable(hash);
  const label = { id: entry.id, kind: "commit", created_at: isoTime(date_ms), agent: "git", origin: "derived" };
  const textAt = (size: number): string =>
    later
      ? amendedText(message, { id: showable(later.hash).id, body: later.message })
      : [subject, excerptOf(message.slice(subject.length), [], size)].filter(Boolean).join(" — ");
  const texts = SIZES.whole.map(textAt).filter(Boolean);
  const line = texts.map((text) => entryLine(label, text)).find((candidate) => budget.take(candidate));
  return line ? [{ entry, line }] : [];
}

/** The commit, after any later one on its subject. */
function commitOffers(target: InjectionTarget, hash: string, budget: Budget): EarlierOffer[] {
  const [commit, later] =
    readCommits(target, (index) => index.named(hash).flatMap((one) => [one, laterCommit(index, one)])) ?? [];
  if (!commit || commit.reverted_by) return [];
  const first = later && !target.shown.has(showable(later.hash)) ? commitOffer(later, budget) : [];
  return [...first, ...commitOffer(commit, budget, later)];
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
  const budget = budgetOf(LIMITS.taskTokens - task.tokens);
  const { left } = budget;
  for (const match of matches.filter(({ margin }) => margin >= RAISED_BAR * task.served)) {
    if (isShown(target, match)) break;
    const offers = (match.paths ? commitOffers : memoryOffers)(target, match.id, budget);
    if (offers.length === 0) continue;
    saveTask(target.session, { ...task, served: task.served + 1, tokens: task.tokens + left - budget.left });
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

  const commits = readCommits(target, (index) => index.changing(path, MOST_SINCE).commits) ?? [];
  const filter = { status: "active", origin: "captured", order: "newest", limit: 4 * MOST_SINCE } as const;
  const turns = catalog
    .memories(here, filter)
    .filter((turn) => turn.session !== session.session && pathsOf(turn).has(path));
  const since = (ms: number, own?: string | null): number =>
    commits.filter(({ date_ms }) => date_ms > ms).length +
    new Set(turns.filter((turn) => turn.created_ms > ms && turn.session !== own).map((turn) => turn.session)).size;
  const tieOf = ({ id, paths = [] }: TaskMatch): Tie => {
    const entry = entries.find((one) => one.id === id);
    if (entry) return { files: pathsOf(entry).size, since: since(entry.created_ms, entry.session) };
    return { files: paths.length, since: since(commits.find(({ hash }) => hash === id)?.date_ms ?? 0) };
  };
  const gaining = tied.flatMap((match) =>
    match.standsOut ? [] : { ...match, margin: match.margin + gainFrom(tieOf(match), task.isPlan) },
  );
  const sure = tied.flatMap((match) => (match.standsOut ? { ...match, margin: RAISED_BAR } : []));
  return [...sure, ...gaining.sort(strongestFirst)];
}
