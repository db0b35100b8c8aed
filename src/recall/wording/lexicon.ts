// Word lists for comparing what two texts say. In a language other than English, two texts are the same only if they
// differ in case, markup and punctuation.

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
  [/\b(?:(?:do not|never) forget|remember) to\b/gi, "must"],
  [/\b(not|never) ever\b/gi, "$1"],
  // After a comma, "which" tells of all of them and does not pick some out.
  [/(?<=\w )which(?= (?:is|are)\b)/gi, "that"],
  [/\b(all|both|inside|outside) of(?= (?:the|our)\b)/gi, "$1"],
  [/\b(?:has|have) been(?= [a-z]{2,20}ed\b)/gi, "was"],
  // "A few fail" is not "few fail", which is all that would be left of it.
  [/\ba (few|little)\b/gi, "some $1"],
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

export const setOf = (words: string): ReadonlySet<string> => new Set(words.split(/\s+/));

export const FILLERS = setOf(
  "a an the that is are be do does we you our please always simply really actually currently still and",
);

/** Words that open a phrase which may come at either end of its sentence. */
export const JOINERS = setOf(`in on for to at with without when before after because while during unless until under
  inside within by from`);

/** The first word of each group replaces the others. What may be a name, such as `docs` or `prod`, is left out. */
const SYNONYMS = `not never, when if whenever, with using via, every each, about roughly approximately, large big,
  directory folder, otherwise else, in inside within, 0 zero, 1 one, 2 two, 3 three, 4 four, 5 five, 6 six, 7 seven,
  8 eight, 9 nine, 10 ten, seconds second secs sec s, minutes minute mins min, milliseconds ms, hours hour hrs h,
  maximum max, can may, must should shall ensure, have has, was were,
  on upon, until till, while whilst, although though, among amongst, toward towards`;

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
export function groupsOf(groups: string, formsOf = (word: string): string[] => [word]): [string, string][] {
  return groups.split(/,\s+/).flatMap((group) => {
    const forms = group.split(" ").flatMap(formsOf);
    return forms.map((form): [string, string] => [form, forms[0] ?? form]);
  });
}

let standardForms: Map<string, string> | undefined;

export function standardForm(word: string): string {
  // Built on first use, because hooks load this file and seldom need it.
  standardForms ??= new Map([
    ...groupsOf(STATES, (verb) => [...presentOf(verb), ...pastOf(verb)]),
    ...[presentOf, pastOf, gerundOf].flatMap((formsOf) => groupsOf(VERBS, formsOf)),
    ...groupsOf(SYNONYMS),
  ]);
  return standardForms.get(word) ?? word;
}

export const NEGATIONS = setOf("not no non");
