// How well earlier work fits a task, by its words and then by a file that the agent opens.
// A project's sessions and commits all share its vocabulary, so what counts is rare words, and how recent it is.
import { groupBy } from "../../model/group-by.ts";
import { isQuestion } from "../../model/sentences.ts";
import { isTopical } from "../episodes/topic-terms.ts";
import { identifierTerm, termsOf } from "../index/terms.ts";
import type { Rarity } from "./rarity.ts";

/** From logistic fits on real sessions and on decision tasks, rounded. docs/benchmarks.md has what they give. */
const WEIGHTS = { shared: 1.5, task: -0.87, opening: 0.2, age: -0.19, episode: -0.3, midSession: -0.4 };
const FILE_WEIGHTS = { tied: 0.3, latest: 0.7 };
const ENOUGH = 2.55;
/** A text names its subject first. */
const OPENING_TERMS = 12;
/** Recent work is often carried on. Past about a week, a year more makes no difference. */
const MOST_HOURS = 200;

export interface Task {
  /** How often the prompt has each of its topic terms. */
  counts: Map<string, number>;
  /** The parts of each of its identifiers, by the term for the whole. */
  parts: Map<string, string[]>;
  isQuestion: boolean;
  /** A plan is long and about much, so nothing is its one answer. */
  isPlan: boolean;
  /** A later prompt mostly speaks of what the session has just done. */
  opensSession: boolean;
}

/** A decision, turn or commit. */
export interface Work {
  /** Its terms, as the index has them. */
  terms: string;
  isEpisode: boolean;
  /** How long before the project's latest work it was done, so that a holiday changes nothing. */
  hours: number;
}

export interface Fit {
  /** The share of the task's terms that the text has. */
  coverage: number;
  /** How many of the task's words it has. An identifier is one word, however many terms it gives. */
  words: number;
  /** The likeness of the two texts, on a scale that allows one match to be compared with another. */
  likeness: number;
  /** From 0 up, the words are reason enough to inject it. */
  margin: number;
}

const countsIn = (terms: string[]): Map<string, number> =>
  new Map([...groupBy(terms, (term) => term)].map(([term, { length }]) => [term, length]));
const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

export function taskOf(prompt: string, occasion: Pick<Task, "isPlan" | "opensSession">): Task {
  // An address is mostly the same for every link to one site, and a slash command for every use of it.
  const text = prompt.replace(/https?:\S+|^\/[\w:-]+(?!\S)/g, " ");
  const parts = (text.match(/\w+/g) ?? []).flatMap((word) => {
    const whole = identifierTerm(word);
    return whole ? [[whole, termsOf(word).filter((term) => term !== whole)] as const] : [];
  });
  const counts = countsIn(termsOf(text, "query").filter(isTopical));
  return { counts, parts: new Map(parts), isQuestion: isQuestion(text), ...occasion };
}

export function fitOf(task: Task, rarity: Rarity, { terms, isEpisode, hours }: Work): Fit {
  const counts = countsIn(terms.split(" ").filter(isTopical));
  const shared = [...task.counts.keys()].filter((term) => counts.has(term));
  const weightIn = (text: Map<string, number>, term: string): number =>
    (1 + Math.log(text.get(term) ?? 1)) * rarity(term);
  const product = sum(shared.map((term) => weightIn(task.counts, term) * weightIn(counts, term)));
  const whole = sum([...task.counts.keys()].map((term) => rarity(term) ** 2));
  const opening = [...counts.keys()].slice(0, OPENING_TERMS).filter((term) => task.counts.has(term));
  const score =
    WEIGHTS.shared * Math.log(product) +
    WEIGHTS.task * Math.log(whole) +
    WEIGHTS.opening * Math.log1p(sum(opening.map(rarity))) +
    WEIGHTS.age * Math.log1p(Math.min(Math.max(hours, 0), MOST_HOURS)) +
    WEIGHTS.episode * Number(isEpisode) +
    WEIGHTS.midSession * Number(!task.opensSession);
  const parts = new Set(shared.flatMap((term) => task.parts.get(term) ?? []));
  return {
    coverage: shared.length / task.counts.size,
    words: shared.filter((term) => !parts.has(term)).length,
    likeness: shared.length > 0 ? product / Math.sqrt(whole * counts.size) : 0,
    margin: score - ENOUGH,
  };
}

/** What an opened file adds to a margin, if `since` sessions and commits have worked on that file after the match. */
export const gainFromFile = (since: number): number => FILE_WEIGHTS.tied + FILE_WEIGHTS.latest / (1 + since);
