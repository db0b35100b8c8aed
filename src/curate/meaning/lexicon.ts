// English only. In another language, two texts are the same only if they differ in case, markup and punctuation.

/** Rewritten before a text is split into words, outside its code. */
export const PHRASES: [RegExp, string][] = [
  [/\bwon't\b/gi, "will not"],
  [/\b(?:can't|cannot)\b/gi, "can not"],
  [/n't\b/gi, " not"],
  [/'ll\b/gi, " will"],
  [/'ve\b/gi, " have"],
  [/'s\b|'re\b/gi, ""],
  [/\b(?:instead of|rather than|no longer|under no circumstances)\b/gi, "not"],
  [/\b(?:in|for|across) (?:this|our) (?:repo|repository|project|codebase)\b/gi, ""],
  [/\b(?:make|be) sure(?: to| that)?\b/gi, "must"],
  [/\bfrom now on\b/gi, ""],
  [/(?<=\s)[-–] (?=\d)/g, "-"],
  // Neither is a prohibition, which is all that would be left of it.
  [/\bnot (?:have|need) to\b/gi, "need not"],
  [/\b(?:not|never) always\b/gi, "sometimes not"],
  [/\b(?:has|have|needs?|ought) to\b/gi, "must"],
  [/\b(?:in order|so as) to\b/gi, "to"],
  [/\b(?:prior to|ahead of)\b/gi, "before"],
  [/\b(?:due to|owing to|because of)\b|(?<=, )(?:as|since)(?= (?:it|they|the|this|that|we)\b)/gi, "because"],
  [/\b(?:by means of|with the help of)\b/gi, "with"],
  [/\b(?:each|every|once a) day\b/gi, "daily"],
  [/\b(?:each|every|once a) (night|week|month|hour)\b/gi, "$1ly"],
  [/\bturn(?:s|ed)? on\b/gi, "enable"],
  [/\bturn(?:s|ed)? off\b/gi, "disable"],
  [/\b(?:gives?|sends?|hands?) back\b/gi, "return"],
  [/(?<![\w./-])(\d+(?:\.\d+)?)(ms|s|min|h|[kKMGT]i?B|px)\b/g, "$1 $2"],
];

/** What only introduces a statement. */
export const LEAD_IN =
  /^(?:(?:please|just) )?(?:note|nb|fyi|tip|important|remember|reminder|heads[ -]up|gotcha|caution|keep in mind|be aware|btw|by the way|for the record|as a reminder|rule|fact)(?: that\b|[:,]| -)\s*/i;

const setOf = (words: string): ReadonlySet<string> => new Set(words.split(/\s+/));

export const FILLERS = setOf(
  "a an the that is are be do does we you our please always simply really actually currently still and",
);

/** Words that open a phrase which may stand at either end of its sentence. */
export const JOINERS = setOf(`in on for to at with without when before after because while during unless until under
  inside within by from`);

/** The first word of each group stands for the others. What may be a name, such as `docs` or `prod`, is left out. */
const SYNONYMS = `not never, when if whenever, with using via, every each, about roughly approximately, large big,
  directory folder, otherwise else, in inside within, 0 zero, 1 one, 2 two, 3 three, 4 four, 5 five, 6 six, 7 seven,
  8 eight, 9 nine, 10 ten, seconds second secs sec s, minutes minute mins min, milliseconds ms, hours hour hrs h,
  maximum max, can may, must should shall ensure, have has`;

/** Verbs of state, whose tense and voice say nothing: "lives in", "is kept in". */
const STATES = "need require, store keep kept live reside located";

/** Other verbs keep their tense, since "fix it" is not "fixed it". Nouns keep their number: `users` may not be `user`. */
const VERBS = `use, delete remove, start begin, run execute, fix, call invoke, allow permit, contain hold, show display,
  build, add, change, expect, fail, return, write, generate, support, enable, disable, include, exclude, accept, reject,
  happen occur, throw raise, deploy, increase, decrease reduce, forbid prohibit, succeed, create, send, work`;

const presentOf = (verb: string): string[] => [verb, `${verb}s`, `${verb}es`];
const withEnding =
  (ending: string) =>
  (verb: string): string[] => [verb.replace(/e$/, "") + ending, verb + verb.slice(-1) + ending];
const [pastOf, gerundOf] = [withEnding("ed"), withEnding("ing")];

/** Each form of each word of a group, with the standard form of the group's first. */
function groupsOf(groups: string, formsOf = (word: string): string[] => [word]): [string, string][] {
  return groups.split(/,\s+/).flatMap((group) => {
    const forms = group.split(" ").flatMap(formsOf);
    return forms.map((form): [string, string] => [form, forms[0] ?? form]);
  });
}

export const STANDARD_FORMS: ReadonlyMap<string, string> = new Map([
  ...groupsOf(STATES, (verb) => [...presentOf(verb), ...pastOf(verb)]),
  ...[presentOf, pastOf, gerundOf].flatMap((formsOf) => groupsOf(VERBS, formsOf)),
  ...groupsOf(SYNONYMS),
]);

const OPPOSITE_PAIRS = `enable disable, enabled disabled, true false, before after, include exclude, included excluded, inclusive exclusive,
  ascending descending, public private, need optional, allow forbid, allowed forbidden, accept reject, synchronous asynchronous,
  sync async, safe unsafe, mutable immutable, store delete, increase decrease, sensitive insensitive, big little,
  succeed fail, valid invalid, stateful stateless, lowercase uppercase, encrypted unencrypted, signed unsigned,
  manually automatically, eager lazy, eagerly lazily, ordered unordered, stable unstable`;

/** Each word that has an opposite, in its standard form, with the name of its pair. */
export const OPPOSITES: ReadonlyMap<string, string> = new Map(
  groupsOf(OPPOSITE_PAIRS, (word) => [STANDARD_FORMS.get(word) ?? word]),
);

/** After one of these, a value is one of several: "supports MySQL", "can enable". */
export const HEDGES = setOf("can support work also 1 some");

export const NEGATIONS = setOf("not no non");

/** Swapping what stands on either side of one of these reverses a statement. */
export const PIVOTS = setOf("before after not over than then override overrides replaces precedes depends");

/** A number before one of these is an amount, and not the name of something. */
export const UNITS = setOf(`milliseconds seconds minutes hours day days week weeks month months times attempts retries
  bytes KB MB GB TB KiB MiB GiB px characters spaces percent`);

/** A number after one of these is a setting's value. */
export const SETTINGS = setOf("port version timeout limit maximum minimum least most every");
