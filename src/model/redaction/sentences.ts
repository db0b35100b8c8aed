// Tells "the password is swordfish" from "the password is required".
import type { Label } from "./names.ts";
import type { Value } from "./read-value.ts";
import { matchAt, type Span } from "./spans.ts";
import { isExpression, isMessage, looksChosen, looksRandom } from "./values.ts";

/** What can be said of a password is an adjective, a participle or an adverb. Most show it in their ending. */
const DESCRIPTION =
  /(?:ed|ing|ly|[ai]ble|ive|ous|ful|less|al|[ae]nt|ic|ary|ory|ish(?<!fish)|ate|ete|ect|en|own|text|where)$|^(?:in|un|non|mis|over|out)|^(?:wrong|right|short|strong|blank|secure|private|valid|stale|unique|random|simple|complex|there|fresh|ready|clear|plain|reset|enough|similar|longer|shorter|weaker|stronger|better|above|below|already|always|never|kept|built|gone|lost|safe|fine|good|weak|long|sent|same|okay|null|here|what|that|this|read|held|left|done|too)$/;
const ENDS_CLAUSE = /[ \t]*(?:$|[\r\n(\u3000-\uffef]|[.,;!)](?:\s|$))| (?:and|but|if|for|so|-|—) /y;
const DIGITS_OR_PHRASE = /^\d{4,}$|^(?:[a-z]+-){3}[a-z]/;

/** Whether a value that a sentence gives as a password is one. */
export function isStatedPassword(text: string, { text: word, quoted, end }: Value, { strength }: Label): boolean {
  if (/^\d{4,12}$/.test(word)) return quoted || matchAt(ENDS_CLAUSE, text, end) !== undefined;
  if (strength !== "password" || word.length < 5 || isMessage(word)) return false;
  if (isExpression(word) && !looksRandom(word)) return false;
  if (looksChosen(word) || DIGITS_OR_PHRASE.test(word) || (quoted && word.includes(" "))) return true;
  if (!/^[A-Z]?[a-z]+$/.test(word) || (word.length < 16 && DESCRIPTION.test(word.toLowerCase()))) return false;
  return quoted || word.length >= 16 || matchAt(ENDS_CLAUSE, text, end) !== undefined;
}

const PHRASE = /[a-z]{3,12}(?: [a-z]{3,12}){3,23}(?=[ \t]*(?:$|[\r\n]|[.,;](?:\s|$)))/y;
const GRAMMAR =
  /\b(?:the|and|for|from|with|not|are|was|must|should|can|will|has|see|ask|use|same|least|only|per|via|characters|chars|words)\b/;

/** Four words or more that make no sentence, as in a wallet's mnemonic or "correct horse battery staple". */
export function passphraseAt(
  text: string,
  start: number,
  { name, kind, isForeign, strength }: Label,
): Span | undefined {
  const phrase = isForeign || strength !== "password" ? undefined : matchAt(PHRASE, text, start);
  if (!phrase || GRAMMAR.test(phrase)) return undefined;
  const isDescription = !/phrase|mnemonic/i.test(name) && /(?:ed|ly|ing)\b/.test(phrase);
  return isDescription ? undefined : { start, end: start + phrase.length, kind };
}
