import { STOP_WORDS } from "../index/stop-words.ts";
import { termsOf } from "../index/terms.ts";

/** Stems of words that people say to an agent all day, however few of a store's memories happen to hold them. */
export const EVERYDAY: ReadonlySet<string> = new Set(
  `run us make add get set new file code work need want chang fix check look go like try wai thing good great nice
  fine right sure sound seem think know see show tell sai give take keep start stop done finish continu proce
  ahead next last first back over help explain mean understand wait still well realli mayb bit littl lot less
  better short shorter long longer undo redo retri revert open close push pull commit request diff comment time
  todai everyth someth anyth els instead actual perfect cool`.split(/\s+/),
);

/** Assent, and the words of saving work and of choosing from a list. */
const ROUTINE: ReadonlySet<string> = new Set(
  `yep yup nope hmm haha lol oh ah hi hello hei awesom lgtm pr creat merg branch draft option on two three second third
  implement plan`.split(/\s+/),
);

export const isTopical = (term: string): boolean =>
  !STOP_WORDS.has(term) && !EVERYDAY.has(term) && !ROUTINE.has(term) && !/^(?:\d{0,2}|[a-z])$/.test(term);

/** The terms that say what a text is about. "Yes, 2 and 3" and "commit and push" have none. */
export const topicTerms = (text: string): string[] => [...new Set(termsOf(text, "query"))].filter(isTopical);

/** How many of `terms` are among `others`, from 0 to 1. */
export const shareIn = (terms: string[], others: ReadonlySet<string>): number =>
  terms.filter((term) => others.has(term)).length / Math.max(terms.length, 1);
