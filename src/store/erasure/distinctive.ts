// Whether another text that holds some words is a copy of them, or may have them by chance, as with "npm test".

const SENTENCE = { chars: 20, words: 5 };
/** A text of this length is distinctive whatever it is made of, as a command line or an address is. */
const LONG_CHARS = 60;
const SECRET_CHARS = 8;

/**
 * Flags and paths are no plain words. In scripts without spaces, two characters count as one.
 * Not a constant, since a pattern with Unicode classes is slow to make, and hooks load this file.
 */
const plainWords = (): RegExp =>
  /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}]{2}|(?<!\S)["“(]?[\p{L}\p{M}\p{N}'’]+[,;:.!?"”)]*(?!\S)/gu;
const LONG_WORD = /[a-z]{11,}/gi;
/** Nearly every English word that `LONG_WORD` matches has one of these endings. */
const ENGLISH_ENDING =
  /(?:[st]ion|ment|ing|it(?:y|ie)|ness|ly|[ai]ble|ure|[ae]nc(?:e|y|ie)|[ae]nt|ive|al|ous|[eo]r|ed|ate|i[sz]e|ic|or(?:y|ie))s?$/i;
const CAMEL_CASE = /^[a-z]+[A-Z][a-z]/;
const BETWEEN_COMMANDS = /&&|\|\|/;
const PERSONAL_DETAIL = /^[\w.+-]+@[\w-]+\.[a-z]|^\+?(?:\d[()-]{0,2}){7,}$/i;

const hasAll = (word: string, ...kinds: RegExp[]): boolean =>
  word.length >= SECRET_CHARS && kinds.every((kind) => kind.test(word));

/** A key, a password, an e-mail address, a long number, or a long word that is neither English nor a name in code. */
function isSecretLike(word: string): boolean {
  const runs = word.split(/[^a-z\d]+/i);
  return (
    hasAll(word, /[a-z]/, /[A-Z]/, /\d/) ||
    runs.some((run) => hasAll(run, /[a-z]/i, /\d/)) ||
    PERSONAL_DETAIL.test(word) ||
    (word.match(LONG_WORD) ?? []).some((long) => !ENGLISH_ENDING.test(long) && !CAMEL_CASE.test(long))
  );
}

const WORD = /[^\s"'`=,;]+/g;
const bare = (word: string): string => word.replace(/^[(<[]|[).:>\]]{1,3}$/g, "");

export const secretLikeWords = (text: string): string[] => (text.match(WORD) ?? []).map(bare).filter(isSecretLike);

const isWordy = (text: string): boolean =>
  (text.match(plainWords())?.length ?? 0) >= SENTENCE.words && Buffer.byteLength(text) >= SENTENCE.chars;

export function isDistinctive(given: string): boolean {
  const text = given.trim();
  const isLoneCode = !/\s/.test(text) && hasAll(text, /\p{L}/u, /\d/);
  // Common commands in a row do not add up to a sentence.
  const isSentence = text.split(BETWEEN_COMMANDS).some(isWordy);
  return isSentence || isLoneCode || text.length >= LONG_CHARS || secretLikeWords(text).length > 0;
}

/** The values that redaction has taken out of `text`. They are secrets wherever else they appear. */
export function valuesRemoved(text: string, redacted: string): string[] {
  const values: string[] = [];
  let start: number | undefined;
  if (text === redacted) return values;
  for (const { 0: word, index } of text.matchAll(/(?<![^\s"'`=,;:@()<>])[^\s"'`=,;:@()<>]*[^\s"'`=,;:@()<>.]/g)) {
    if (redacted.includes(word)) start = undefined;
    else {
      if (start !== undefined) values.pop();
      start ??= index;
      values.push(text.slice(start, index + word.length));
    }
  }
  return values;
}
