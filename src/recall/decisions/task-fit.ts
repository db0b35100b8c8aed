// How well earlier work fits a task, by its words and then by a file that the agent opens.
// A project's sessions and commits all share its vocabulary, so what counts is rare words and whole phrases.
import { groupBy } from "../../model/group-by.ts";
import { isTopical } from "../episodes/topic-terms.ts";
import { identifierTerm, termsOf } from "../index/terms.ts";
import type { Rarity } from "./rarity.ts";

/** From a logistic fit on real sessions and on decision tasks, rounded. docs/benchmarks.md has what they give. */
const WEIGHTS = {
  shared: 1.1,
  task: -0.73,
  phrases: 0.7,
  opening: 0.2,
  commit: 0.65,
  plan: -0.5,
  latest: 1.4,
  own: 0.5,
};
const ENOUGH = 3.5;
/** A text names its subject first. */
const OPENING_TERMS = 12;
/** More than this come from a quotation, which tells the agent nothing new. */
const MOST_PHRASES = 10;

export interface Task {
  /** How often the prompt has each of its topic terms. */
  counts: Map<string, number>;
  /** Each two topic terms that follow each other. */
  phrases: Set<string>;
  /** The parts of each of its identifiers, by the term for the whole. */
  parts: Map<string, string[]>;
  /** The agent has already studied the code for a plan, so words alone seldom bring it news. */
  isPlan: boolean;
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
const phrasesIn = (terms: string[]): Set<string> => new Set(terms.slice(1).map((term, at) => `${terms[at]} ${term}`));
const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

export function taskOf(prompt: string, isPlan: boolean): Task {
  // An address is mostly the same for every link to one site.
  const text = prompt.replace(/https?:\S+/g, " ");
  const terms = termsOf(text, "query").filter(isTopical);
  const parts = (text.match(/\w+/g) ?? []).flatMap((word) => {
    const whole = identifierTerm(word);
    return whole ? [[whole, termsOf(word).filter((term) => term !== whole)] as const] : [];
  });
  return { counts: countsIn(terms), phrases: phrasesIn(terms), parts: new Map(parts), isPlan };
}

/** `indexed` is the text's terms as the index has them. */
export function fitOf(task: Task, rarity: Rarity, indexed: string, isCommit: boolean): Fit {
  const terms = indexed.split(" ").filter(isTopical);
  const counts = countsIn(terms);
  const shared = [...task.counts.keys()].filter((term) => counts.has(term));
  const weightIn = (text: Map<string, number>, term: string): number =>
    (1 + Math.log(text.get(term) ?? 1)) * rarity(term);
  const product = sum(shared.map((term) => weightIn(task.counts, term) * weightIn(counts, term)));
  const whole = sum([...task.counts.keys()].map((term) => rarity(term) ** 2));
  const phrases = [...phrasesIn(terms)].filter((phrase) => task.phrases.has(phrase)).length;
  const opening = [...counts.keys()].slice(0, OPENING_TERMS).filter((term) => task.counts.has(term));
  const score =
    WEIGHTS.shared * Math.log(product) +
    WEIGHTS.task * Math.log(whole) +
    WEIGHTS.phrases * Math.log1p(Math.min(phrases, MOST_PHRASES)) +
    WEIGHTS.opening * Math.log1p(sum(opening.map(rarity))) +
    WEIGHTS.commit * Number(isCommit) +
    WEIGHTS.plan * Number(task.isPlan);
  const parts = new Set(shared.flatMap((term) => task.parts.get(term) ?? []));
  return {
    coverage: shared.length / task.counts.size,
    words: shared.filter((term) => !parts.has(term)).length,
    likeness: shared.length > 0 ? product / Math.sqrt(whole * counts.size) : 0,
    margin: score - ENOUGH,
  };
}

/** How a piece of work is tied to the file that the agent has opened. */
export interface Tie {
  /** How many files it is tied to. */
  files: number;
  /** How many sessions and commits have worked on this file since. */
  since: number;
}

/** What an opened file adds to a margin. The latest work on the file gains the most. */
export const gainFrom = ({ files, since }: Tie, isPlan: boolean): number =>
  WEIGHTS.latest / (1 + since) + WEIGHTS.own / Math.sqrt(files) - WEIGHTS.plan * Number(isPlan);
