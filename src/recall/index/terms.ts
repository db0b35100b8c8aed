// Splits text into search terms: stemmed words, the parts of identifiers, and pairs of CJK characters.
import { stemmer } from "stemmer";
import { lazy } from "../../model/lazy.ts";
import { snowball } from "./languages.ts";
import { STOP_WORDS } from "./stop-words.ts";

/** Irregular words, each group with its base form first. Forms with a second meaning ("left") are left out. */
const FORMS = `go went gone goes, make made, take took taken, give gave given, get got gotten, meet met, win won, run ran,
see saw seen, buy bought, bring brought, build built, rebuild rebuilt, break broke broken, write wrote written,
rewrite rewrote rewritten, overwrite overwrote overwritten, override overrode overridden, find found, feel felt,
begin began begun, choose chose chosen, come came, become became, tell told, say said, think thought, teach taught,
keep kept, lose lost, send sent, spend spent, hold held, throw threw thrown, show shown, hide hid hidden, draw drew drawn,
eat ate eaten, drive drove driven, fly flew flown, grow grew grown, know knew known, pay paid, sell sold, catch caught,
freeze froze frozen, hang hung, hear heard, forget forgot forgotten, speak spoke spoken, sleep slept, stick stuck,
child children, person people, woman women, man men, index indices`;

/** English forms that no stemmer leads back to their word. */
export const BASE_FORMS: ReadonlyMap<string, string> = new Map(
  FORMS.split(/,\s/).flatMap((line) => {
    const [base = "", ...forms] = line.split(" ");
    return forms.map((form): [string, string] => [form, base]);
  }),
);

const IS_ASCII = /^[\0-\x7f]*$/;
const ASCII_WORDS = /[a-z\d]+(?:['_-][a-z\d]+)*(?:\+\+|#)?/gi;
const PLAIN_WORD = /^[A-Za-z][a-z]{0,40}$/;
const LONGEST_WORD = 64;
const CACHED_WORDS = 100_000;

/** Scripts that put no spaces between words, or that join endings to them. Pairs of characters stand in for words. */
const UNSPACED =
  "\\u0e00-\\u0eff\\u1000-\\u109f\\u1780-\\u17ff\\u3005\\u3041-\\u30fa\\u30fc-\\u30ff\\u3400-\\u9fff\\uac00-\\ud7af\\u{20000}-\\u{323af}";
const UNACCENTED: Record<string, string> = { đ: "d", ø: "o", ł: "l", ß: "ss", æ: "ae", œ: "oe", ı: "i", ς: "σ" };

// Unicode classes take a millisecond to compile, which plain English need not pay.
const unicodePatterns = lazy(() => ({
  runs: new RegExp(`([${UNSPACED}]+)`, "u"),
  words: /[\p{L}\p{N}\p{M}]+(?:['_-][\p{L}\p{N}\p{M}]+)*(?:\+\+|#)?/gu,
  boundary: /[_-]|(?<=[\p{Ll}\d])(?=\p{Lu})/u,
}));

export const isUnspaced = (text: string): boolean => unicodePatterns().runs.test(text);

const ASCII_BOUNDARY = /[_-]|(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/;

const IS_CYRILLIC = /^[\u0400-\u04ff]+$/;

export function withoutAccents(lower: string): string {
  const bare = lower.normalize("NFD").replace(/[\u0300-\u036f]/g, "");
  return bare.replace(/[đøłßæœıς]/g, (letter) => UNACCENTED[letter] ?? letter).normalize();
}

function fold(word: string): string {
  const lower = word.toLowerCase();
  if (STOP_WORDS.has(lower)) return lower;
  if (IS_ASCII.test(lower)) return stemmer(BASE_FORMS.get(lower) ?? lower);
  if (IS_CYRILLIC.test(lower)) return withoutAccents(snowball("russian").stem(lower));
  return stemmer(withoutAccents(lower));
}

const cache = new Map<string, string[]>();

function splitWord(word: string): string[] {
  const known = cache.get(word);
  if (known) return known;
  const terms = PLAIN_WORD.test(word) ? [fold(word)] : splitCompound(word);
  if (cache.size >= CACHED_WORDS) cache.clear();
  cache.set(word, terms);
  return terms;
}

const wholeTerm = (parts: string[]): string => fold(parts.join("").slice(0, LONGEST_WORD));

/** An identifier gives its parts and then its whole, so that "user id" and `userId` both find `user_id`. */
function splitCompound(word: string): string[] {
  const spelled = word
    .replace(/^([a-z])\+\+$/i, "$1plusplus")
    .replace(/^([a-z])#$/i, "$1sharp")
    .replace(/'s$|\+\+$|#$/i, "")
    .replaceAll("'", "");
  const parts = spelled.split(IS_ASCII.test(spelled) ? ASCII_BOUNDARY : unicodePatterns().boundary).filter(Boolean);
  const terms = parts.flatMap((part) => (PLAIN_WORD.test(part) ? splitWord(part) : fold(part.slice(0, LONGEST_WORD))));
  if (parts.length > 1) terms.push(wholeTerm(parts));
  // "python" should find `python3`.
  for (const part of parts) terms.push(fold(/^([A-Za-z]{3,})\d{1,3}$/.exec(part)?.[1] ?? ""));
  return terms.filter(Boolean);
}

/** A text has its single characters too, so that a one-character query can find it. A query does not need them. */
function splitUnspaced(run: string, use: "text" | "query"): string[] {
  const characters = [...run];
  const pairs = characters.slice(1).map((character, index) => characters[index] + character);
  return use === "query" && pairs.length > 0 ? pairs : [...pairs, ...characters];
}

/** The terms of each word of `text`, in order. No term holds ASCII other than lower-case letters and digits. */
function wordsOf(text: string, use: "text" | "query"): string[][] {
  if (IS_ASCII.test(text)) return (text.match(ASCII_WORDS) ?? []).map(splitWord);
  const { runs, words } = unicodePatterns();
  const pieces = text.normalize("NFKC").replaceAll("’", "'").split(runs);
  return pieces.flatMap((piece, index) =>
    index % 2 === 1 ? [splitUnspaced(piece, use)] : (piece.match(words) ?? []).map(splitWord),
  );
}

export function termsOf(text: string, use: "text" | "query" = "text"): string[] {
  const terms: string[] = [];
  for (const word of wordsOf(text, use)) for (const term of word) terms.push(term);
  return terms;
}

/** The term for the whole of a text that is one identifier of several parts, such as `MAX_PASSES`. */
export function identifierTerm(text: string): string | undefined {
  const parts = /^\W*(\w+)\W*$/.exec(text)?.[1]?.split(ASCII_BOUNDARY).filter(Boolean) ?? [];
  return parts.length > 1 ? wholeTerm(parts) : undefined;
}
