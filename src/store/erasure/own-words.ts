import { splitSentences } from "../../model/sentences.ts";
import { secretLikeWords } from "./distinctive.ts";
import { PURGED_MARK } from "./passages.ts";

const WORD = /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}]|[\p{L}\p{M}\p{N}]+/gu;
const MARKS = /\[purged\](?:[^\p{L}\p{N}\n[]*\[purged\])+/gu;

const wordsOf = (text: string): string[] => text.toLowerCase().match(WORD) ?? [];

/**
 * What an edit has added to texts that are being purged, or undefined if nothing. A sentence that is mostly purged
 * words loses all of them, since any may be the secret. Another sentence loses only those that look like a secret.
 */
export function ownWords(edited: string, purged: string[]): string | undefined {
  const theirs = new Set(purged.flatMap(wordsOf));
  const secrets = new Set(purged.flatMap(secretLikeWords).flatMap(wordsOf));
  // Joined to a longer neighbour, a purged sentence would pass for the editor's own.
  const sentences = splitSentences(edited, { atEveryStop: true, verbatim: true }).map((sentence) => {
    const words = wordsOf(sentence);
    const gone = 2 * words.filter((word) => theirs.has(word)).length >= words.length ? theirs : secrets;
    return sentence.replace(WORD, (word) => (gone.has(word.toLowerCase()) ? PURGED_MARK : word));
  });
  const left = sentences.join("").replace(MARKS, PURGED_MARK).trim();
  return wordsOf(left.replaceAll(PURGED_MARK, "")).length > 0 ? left : undefined;
}
