// Finds the captured decisions, turns and commits that fit a prompt, and says how strong each match is.
import { anchorsOf } from "../../code/anchor-index.ts";
import { HOUR_MS } from "../../model/dates.ts";
import { groupBy } from "../../model/group-by.ts";
import { OUTSIDE_TAG } from "../../model/vocabulary.ts";
import { type Scope, type StoreEngine, verifiedMemory } from "../../store/index.ts";
import { type IndexedCommit, readCommitIndex } from "../history/commit-index.ts";
import { DOCUMENT_COUNT, type IndexedText } from "../index/search-index.ts";
import type { Candidate } from "../rank/fetch-candidates.ts";
import { analyseQuery, formsOf } from "../rank/query.ts";
import { affordable } from "../rank/word-matches.ts";
import { rarityIn, termCounts } from "./rarity.ts";
import { decisionWith } from "./same-subject.ts";
import { type Fit, fitOf, gainFromFile, type Task } from "./task-fit.ts";

const COMMITS = { candidates: 24, postings: 2000 };
/** One name in common ties a text to the code, and says nothing of the task. */
const LEAST_WORDS = 3;
/** A match stands out if it is this many times as like the task as the fourth best, which shows what chance gives. */
const STANDS_OUT = { lead: 2, place: 3, leastChance: 0.3, words: 5 };
/** Among fewer memories and commits than this, little is shared by chance. */
const FEW_TEXTS = 50;
/** The share of a prompt's terms with which a text answers it. */
const ANSWERS = { question: 0.65, amongFew: 0.5 };

export interface TaskMatch {
  /** A memory's id, or a commit's hash. */
  id: string;
  /** From 0 up, it is injected. */
  margin: number;
  /** Chance does not explain it, so any tie to an opened file is enough. */
  standsOut: boolean;
  /** For a commit, the files that it changed. */
  paths?: string[];
}

export const strongestFirst = (a: TaskMatch, b: TaskMatch): number => b.margin - a.margin;

/** Whether a match is a session's own words. Those share the project's vocabulary, unlike notes that someone wrote. */
export const isFromSession = ({ kind, origin }: Candidate): boolean =>
  kind === "episode" || (kind === "decision" && origin === "captured");

function commitsFor(engine: StoreEngine, prompt: string, task: Task) {
  const holds = ({ reverted_by, files }: IndexedCommit): boolean => !reverted_by && files.some(({ exists }) => exists);
  const found = readCommitIndex(engine, (index) => {
    const terms = affordable(analyseQuery(index.db, prompt), COMMITS.postings).flatMap(formsOf);
    const commits = index.best(terms, COMMITS.candidates).filter(holds);
    return { commits, counts: termCounts(index.db, task.counts.keys()), latestMs: index.latestMs() };
  });
  return found ?? { commits: [], counts: new Map<string, number>(), latestMs: 0 };
}

/** How like the task the texts are that share words with it by chance. A session's turns count once. */
function chanceAmong(matches: (Fit & { source: string })[]): number {
  const bySource = groupBy(
    matches.filter(({ words }) => words >= LEAST_WORDS),
    ({ source }) => source,
  );
  const best = [...bySource.values()].map((some) => Math.max(...some.map(({ likeness }) => likeness)));
  return Math.max(best.sort((a, b) => b - a)[STANDS_OUT.place] ?? 0, STANDS_OUT.leastChance);
}

/** What a match is known to be by comparison with the others, whatever its margin. */
function compare(task: Task, match: Fit, isEpisode: boolean, chance: number, areFew: boolean) {
  const { likeness, coverage, words } = match;
  if (task.isPlan) return { leads: false, standsOut: false, answers: false };
  const isAhead = !isEpisode && likeness >= STANDS_OUT.lead * chance;
  const leads = isAhead && words >= STANDS_OUT.words;
  const covers = (share: number): boolean => coverage >= share && coverage * task.counts.size >= 2;
  const answersQuestion = isAhead && task.isQuestion && task.opensSession && covers(ANSWERS.question);
  return {
    leads,
    standsOut: leads || (areFew && words >= LEAST_WORDS),
    answers:
      answersQuestion || (areFew && (task.opensSession || (task.isQuestion && !isEpisode)) && covers(ANSWERS.amongFew)),
  };
}

/** Undefined if no file could make it strong enough. */
function weigh({ words, margin }: Fit, standsOut: boolean, isSure: boolean): Omit<TaskMatch, "id"> | undefined {
  if (isSure) return { margin: Math.max(margin, 0), standsOut };
  return standsOut || (words >= LEAST_WORDS && margin + gainFromFile(0) >= 0) ? { margin, standsOut } : undefined;
}

/** Hooks withhold a reply that follows outside text, and its question alone seldom tells the agent anything. */
function isWithheld(engine: StoreEngine, id: string): boolean {
  const entry = engine.catalog.memoryById(id);
  return !!entry && !!verifiedMemory(engine, entry)?.tags.includes(OUTSIDE_TAG);
}

/** The matches that could be injected, now or with an opened file. The strongest first. */
export function earlierWork(
  engine: StoreEngine,
  scope: Scope,
  prompt: string,
  task: Task,
  memories: Candidate[],
): TaskMatch[] {
  const { catalog } = engine;
  const history = commitsFor(engine, prompt, task);
  if (memories.length + history.commits.length === 0) return [];
  const stored = termCounts(catalog.db, task.counts.keys());
  const rarity = rarityIn(stored, history.counts);
  const lastTurn = catalog.memory(scope, { kind: "episode", status: "active", order: "newest" });
  const latestMs = Math.max(history.latestMs, lastTurn?.created_ms ?? 0);
  const fit = ({ title, body }: IndexedText, ms: number, isEpisode = false): Fit =>
    fitOf(task, rarity, { terms: `${title} ${body}`, isEpisode, hours: (latestMs - ms) / HOUR_MS });
  const ofMemories = memories.map((memory) => ({
    ...fit(memory, memory.created_ms, memory.kind === "episode"),
    ...{ memory, source: memory.session ?? memory.id },
  }));
  const ofCommits = history.commits.map((commit) => ({ ...fit(commit, commit.date_ms), commit, source: commit.hash }));
  const chance = chanceAmong([...ofMemories, ...ofCommits]);
  const areFew = (stored.get(DOCUMENT_COUNT) ?? 0) + (history.counts.get(DOCUMENT_COUNT) ?? 0) < FEW_TEXTS;

  const fromMemories = ofMemories.flatMap((match): TaskMatch[] => {
    const { id, doc, kind } = match.memory;
    const { leads, standsOut, answers } = compare(task, match, kind === "episode", chance, areFew);
    // A decision that was only talked over has no edits by which a file could confirm it.
    const weighed = weigh(match, standsOut, answers || (leads && anchorsOf(catalog.db, doc).every(({ auto }) => auto)));
    if (!weighed || (!answers && kind === "episode" && isWithheld(engine, id))) return [];
    // A later turn may have reversed this one, so only its subject's decision may speak for it.
    const decision = decisionWith(engine, scope, match.memory);
    return decision && !answers ? [] : [{ id: decision?.id ?? id, ...weighed }];
  });
  const fromCommits = ofCommits.flatMap((match) => {
    const { standsOut, answers } = compare(task, match, false, chance, areFew);
    const weighed = weigh(match, standsOut, answers);
    return weighed ? { id: match.commit.hash, ...weighed, paths: match.commit.files.map(({ path }) => path) } : [];
  });
  return [...fromMemories, ...fromCommits].sort(strongestFirst);
}
