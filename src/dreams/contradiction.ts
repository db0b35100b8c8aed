// Tells whether two English statements contradict, by a negation, a different value or a reversed order.
import { alternativesOf } from "../recall/wording/alternatives.ts";
import { groupsOf, NEGATIONS, setOf, standardForm } from "../recall/wording/lexicon.ts";
import { spell, type Word } from "../recall/wording/wording.ts";

const OPPOSITE_PAIRS = `enable disable, enabled disabled, true false, before after, include exclude, included excluded, inclusive exclusive,
  ascending descending, public private, need optional, allow forbid, allowed forbidden, accept reject, synchronous asynchronous,
  sync async, safe unsafe, mutable immutable, store delete, increase decrease, sensitive insensitive, big little,
  succeed fail, valid invalid, stateful stateless, lowercase uppercase, encrypted unencrypted, signed unsigned,
  manually automatically, eager lazy, eagerly lazily, ordered unordered, stable unstable`;

/** Each word that has an opposite, in its standard form, with the name of its pair. */
const OPPOSITES: ReadonlyMap<string, string> = new Map(groupsOf(OPPOSITE_PAIRS, (word) => [standardForm(word)]));

/** After one of these, a value is one of several: "supports MySQL", "can enable". */
const HEDGES = setOf("can support work also 1 some");

/** Swapping what stands on either side of one of these reverses a statement. */
const PIVOTS = setOf("before after not over than then override overrides replaces precedes depends");

/** A number before one of these is an amount, and not the name of something. */
const UNITS = setOf(`milliseconds seconds minutes hours day days week weeks month months times attempts retries
  bytes KB MB GB TB KiB MiB GiB px characters spaces percent`);

/** A number after one of these is a setting's value. */
const SETTINGS = setOf("port version timeout limit maximum minimum least most every");

const NUMBER = /^[v~^+-]?\d/;
const LONGEST_SWAP = 12;
const OPENS_CONDITION = /^(?:when|unless|while|during)$/;
const OPENS_SCOPE = /^(?:in|on|for)$/;
/** Verbs that give a thing its one place or value. */
const ASSIGNS = /^(?:store|set|pinned|default|defaults|written|named|called|defined)$/;

function isAssigned(words: Word[], at: number): boolean {
  const [verb, link, word] = [words[at - 2], words[at - 1], words[at]];
  if (word?.followsCopula) return true;
  return (
    /^(?:in|at|to|under)$/.test(link?.text ?? "") && (link?.followsCopula || ASSIGNS.test(verb?.text ?? "")) === true
  );
}

/** Whether the word's clause speaks of a condition, or of one thing among others: "has a public subnet". */
function isOneOfSeveral(words: Word[], at: number): boolean {
  const before = words.slice(Math.max(at - LONGEST_SWAP, 0), at);
  const clause = before.slice(before.findLastIndex(({ endsClause }) => endsClause) + 1);
  if (clause.some(({ text }) => OPENS_CONDITION.test(text) || HEDGES.has(text))) return true;
  const isDefined = isAssigned(words, at) || words[at - 1]?.text === "of";
  return !isDefined && [...clause, words[at]].some((word) => word?.followsIndefinite);
}

function isSetting(words: Word[], at: number): boolean {
  const [verb, previous = "", number = "", next = ""] = [-2, -1, 0, 1].map((offset) => words[at + offset]?.text);
  const isAmount = UNITS.has(next) || number.endsWith("%") || (SETTINGS.has(previous) && at > 2);
  return isAmount || [verb, previous].includes("need") || isAssigned(words, at);
}

/**
 * What sort of value a word is, if only one of its sort can be true there. The number in "queue 3 is slow" and the
 * path in "mypy runs on src/a" are none: the same may hold of another.
 */
function sortOfValue(words: Word[], at: number): string | undefined {
  const [previous = "", text = ""] = [words[at - 1]?.text, words[at]?.text];
  if (OPPOSITES.has(text)) return isOneOfSeveral(words, at) ? undefined : OPPOSITES.get(text);
  const rivals = alternativesOf(text.toLowerCase());
  const isUnit = UNITS.has(text) && NUMBER.test(previous);
  if (!(rivals || isUnit || words[at]?.isName || NUMBER.test(text))) return undefined;
  // A value needs a subject before it, and is not one itself.
  if (at === 0 || words[at + 1]?.followsCopula || isOneOfSeveral(words, at)) return undefined;
  if (isUnit) return "unit";
  if (rivals && (isAssigned(words, at) || (rivals.isTechnical && !OPENS_SCOPE.test(previous)))) return rivals.names;
  if (NUMBER.test(text)) return isSetting(words, at) ? "number" : undefined;
  return words[at]?.isName && isAssigned(words, at) ? "name" : undefined;
}

/** A text's words without its negations and values. Two texts that may contradict each other have the same frame. */
export function frameOf(words: Word[]): string {
  const isFixed = ({ text }: Word, at: number): boolean =>
    !NEGATIONS.has(text) && sortOfValue(words, at) === undefined && alternativesOf(text.toLowerCase()) === undefined;
  return words
    .filter(isFixed)
    .map(({ text }) => text)
    .sort()
    .join(" ");
}

/** Whether one is "X pivot Y" and the other "Y pivot X". */
function isReversal(a: Word[], b: Word[]): boolean {
  if (a.length !== b.length || a.length > LONGEST_SWAP) return false;
  const other = spell(b);
  for (let start = 1; start < a.length - 1; start++) {
    for (let end = start + 1; end < a.length; end++) {
      const pivot = a.slice(start, end);
      const swapped = [...a.slice(end), ...pivot, ...a.slice(0, start)];
      if (pivot.some(({ text }) => PIVOTS.has(text)) && spell(swapped) === other) return true;
    }
  }
  return false;
}

/** Whether two texts differ in one place only, in a way that keeps both from being true. In doubt they do not. */
export function contradict(a: Word[], b: Word[]): boolean {
  const shortest = Math.min(a.length, b.length);
  let start = 0;
  while (start < shortest && a[start]?.text === b[start]?.text) start++;
  let tail = 0;
  while (start + tail < shortest && a.at(-1 - tail)?.text === b.at(-1 - tail)?.text) tail++;
  const [left, right] = [a.slice(start, a.length - tail), b.slice(start, b.length - tail)];
  if (left.length + right.length === 1) return NEGATIONS.has(spell([...left, ...right]));
  if (left.length !== 1 || right.length !== 1) return isReversal(left, right);
  const sort = sortOfValue(a, start);
  // "Never use npm" and "never use yarn" agree.
  const isDenied = a.slice(Math.max(start - 4, 0), start).some(({ text }) => NEGATIONS.has(text));
  return sort !== undefined && sort === sortOfValue(b, start) && !isDenied;
}
