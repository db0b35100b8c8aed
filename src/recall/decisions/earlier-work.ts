// Finds the captured decisions, turns and commits that fit a prompt, and says how strong each match is.
import { anchorsOf } from "../../code/anchor-index.ts";
import { groupBy } from "../../model/group-by.ts";
import type { Scope, StoreEngine } from "../../store/index.ts";
import { CommitIndex, type IndexedCommit } from "../history/commit-index.ts";
import { DOCUMENT_COUNT, type IndexedText } from "../index/search-index.ts";
import type { Candidate } from "../rank/fetch-candidates.ts";
import { analyseQuery } from "../rank/query.ts";
import { affordable } from "../rank/word-matches.ts";
import { rarityIn, termCounts } from "./rarity.ts";
import { decisionWith } from "./same-subject.ts";
import { type Fit, fitOf, gainFrom, type Task } from "./task-fit.ts";

const COMMITS = { candidates: 24, postings: 2000 };
/** A match stands out if it is this many times as like the task as the fourth best, which shows what chance gives. */
const STANDS_OUT = { lead: 2, place: 3, leastChance: 0.3, words: 5 };
/** The share of a prompt's terms with which a text answers it, and the same among too few memories for chance to count. */
const ANSWERS = { usual: 0.65, young: 0.5 };
/** One name in common ties a text to the code, and says nothing of the task. */
const LEAST_WORDS = 3;
/** Among fewer memories, or fewer memories and commits together, little is shared by chance. */
const FEW = { memories: 20, texts: 50 };

export interface TaskMatch {
  /** A memory's id, or a commit's hash. */
  id: string;
  /** From 0 up, it is injected. */
  margin: number;
  /** No other match comes near it, so any tie to an opened file is enough. */
  standsOut: boolean;
  /** For a commit, the files that it changed. */
  paths?: string[];
}

export const strongestFirst = (a: TaskMatch, b: TaskMatch): number => b.margin - a.margin;

/** Whether a match is a session's own words. Those share the project's vocabulary, unlike notes that someone wrote. */
export const isFromSession = ({ kind, origin }: Candidate): boolean =>
  kind === "episode" || (kind === "decision" && origin === "captured");

function commitsFor({ storePaths, settings }: StoreEngine, prompt: string, { counts }: Task) {
  const found = CommitIndex.read(storePaths.root, settings, (index) => {
    const terms = affordable(analyseQuery(index.db, prompt), COMMITS.postings).map(({ term }) => term);
    return { commits: index.best(terms, COMMITS.candidates), counts: termCounts(index.db, counts.keys()) };
  });
  const holds = ({ reverted_by, files }: IndexedCommit): boolean => !reverted_by && files.some(({ exists }) => exists);
  return { commits: found?.commits.filter(holds) ?? [], counts: found?.counts ?? new Map<string, number>() };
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

/** The matches that could be injected, now or with an opened file. The strongest first. */
export function earlierWork(
  engine: StoreEngine,
  scope: Scope,
  prompt: string,
  task: Task,
  memories: Candidate[],
): TaskMatch[] {
  const { db } = engine.catalog;
  const { commits, counts } = commitsFor(engine, prompt, task);
  const stored = termCounts(db, task.counts.keys());
  const rarity = rarityIn(stored, counts);
  const fit = ({ title, body }: IndexedText, isCommit: boolean): Fit =>
    fitOf(task, rarity, `${title} ${body}`, isCommit);
  const ofMemories = memories.map((memory) => ({ ...fit(memory, false), memory, source: memory.session ?? memory.id }));
  const ofCommits = commits.map((commit) => ({ ...fit(commit, true), commit, source: commit.hash }));
  const chance = chanceAmong([...ofMemories, ...ofCommits]);
  const leads = ({ likeness }: Fit): boolean => !task.isPlan && likeness >= STANDS_OUT.lead * chance;
  const standsOut = (match: Fit): boolean => leads(match) && match.words >= STANDS_OUT.words;
  const covers = ({ coverage }: Fit, share: number): boolean =>
    !task.isPlan && coverage >= share && coverage * task.counts.size >= 2;
  const answers = (match: Fit): boolean => leads(match) && covers(match, ANSWERS.usual);
  const [notes = 0, messages = 0] = [stored.get(DOCUMENT_COUNT), counts.get(DOCUMENT_COUNT)];
  const isYoung = notes < FEW.memories;
  const isUnrivalled = ({ words }: Fit): boolean =>
    !task.isPlan && notes + messages < FEW.texts && words >= LEAST_WORDS;
  const most = gainFrom({ files: 1, since: 0 }, task.isPlan);
  const weigh = (match: Fit, isSure: boolean, isAlone: boolean) => {
    const needsOnlyFile = isAlone || isUnrivalled(match);
    const margin = isSure ? Math.max(match.margin, 0) : match.margin;
    return isSure || needsOnlyFile || (match.words >= LEAST_WORDS && margin + most >= 0)
      ? { margin, standsOut: needsOnlyFile }
      : undefined;
  };

  const fromMemories = ofMemories.flatMap((match): TaskMatch[] => {
    const { id, doc, kind } = match.memory;
    const isAlone = kind === "decision" && standsOut(match);
    const isAnswer = answers(match) || (isYoung && covers(match, ANSWERS.young));
    // A decision that was only talked over has no edits by which a file could confirm it.
    const weighed = weigh(match, isAnswer || (isAlone && anchorsOf(db, doc).every(({ auto }) => auto)), isAlone);
    if (!weighed) return [];
    // A later turn may have reversed this one, so only its subject's decision may speak for it.
    const decision = decisionWith(engine, scope, match.memory);
    return decision && !isAnswer ? [] : [{ id: decision?.id ?? id, ...weighed }];
  });
  const fromCommits = ofCommits.flatMap((match) => {
    const weighed = weigh(match, answers(match), standsOut(match));
    return weighed ? { id: match.commit.hash, ...weighed, paths: match.commit.files.map(({ path }) => path) } : [];
  });
  return [...fromMemories, ...fromCommits].sort(strongestFirst);
}
