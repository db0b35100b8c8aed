// Finds purged text inside other texts, whole or sentence by sentence, and blanks it.
import { oneLine } from "../../model/text.ts";
import { isDistinctive } from "./distinctive.ts";

export const PURGED_MARK = "[purged]";

/** A shorter sentence, such as "It works", is in too many texts to count as a copy. */
const SENTENCE_CHARS = 20;
const WHOLE_TEXT_CHARS = 8;

/**
 * Part of the stored format, so not `splitSentences`: a purge stores hashes of these pieces, and other pieces would let
 * purged text back in. A colon ends one, so that "Concluded: X" holds X. The group keeps the ends in a split.
 */
const SENTENCE_END = /(\n|[.!?:…](?=["'”’)*`]*(?:\s|$))|[。！？：])/;
/** What stands around a file's name in a path: a slash, or the dot of an extension. */
const NAME_END = /(\/|\.(?=[a-z]))/;
const WORD_START = /(?<=[\s"'“‘(*`])\S/g;
const LEAD_IN_WORDS = 24;

/** Lower case, but never of another length, so that a place in the result is the same place in the text. */
const lowerCase = (text: string): string => text.replaceAll("İ", "I").toLowerCase();
const fold = (text: string): string => lowerCase(oneLine(text));
const isLongEnough = (sentence: string): boolean => sentence.length >= SENTENCE_CHARS;

type Filter = (text: string) => boolean;

/** The sentences by which a text is recognised, in one spacing and case. */
const sentencesWhere = (text: string, counts: Filter): string[] =>
  text.split(SENTENCE_END).filter(counts).map(fold).filter(isLongEnough);

export const sentencesOf = (text: string): string[] => sentencesWhere(text, () => true);

/** Blanks each purged sentence, also where a few words lead into it, as in "Remember that …", or it names a file. */
export function blankSentences(text: string, isPurged: (sentence: string) => boolean): string {
  const blank = (part: string): string => {
    const starts = [0, ...[...part.matchAll(WORD_START)].slice(0, LEAD_IN_WORDS).map(({ index }) => index)];
    const start = starts.find((index) => {
      const sentence = fold(part.slice(index));
      return !/\s/.test(part.charAt(index)) && isLongEnough(sentence) && isPurged(sentence);
    });
    return start === undefined ? part : part.slice(0, start) + PURGED_MARK;
  };
  const blankNames = (part: string): string => (NAME_END.test(part) ? part.split(NAME_END).map(blank).join("") : part);
  return text.split(SENTENCE_END).map(blank).map(blankNames).join("");
}

/** Finds some texts inside others, whatever their spacing and case. */
export class Passages {
  readonly sentences: string[];
  readonly #wholes: string[];
  readonly #parts: string[];

  /** Without `everyMatch` it finds only what is distinctive. Each of the `secrets` counts as a text, whatever it is. */
  constructor(texts: string[], { everyMatch = false, secrets = [] as string[] } = {}) {
    const counts: Filter = everyMatch ? () => true : isDistinctive;
    const wholes = [...texts.filter(counts), ...secrets].map((text) => fold(text).replace(/[.!?…]$/, ""));
    this.sentences = texts.flatMap((text) => sentencesWhere(text, counts));
    this.#wholes = [...new Set(wholes)].filter(({ length }) => length >= WHOLE_TEXT_CHARS);
    this.#parts = [...new Set([...this.#wholes, ...this.sentences])];
  }

  /** Whether `text` holds all of one of the texts. */
  wholeIn(text: string): boolean {
    const folded = fold(text);
    return this.#wholes.some((whole) => folded.includes(whole));
  }

  /** The texts, and the sentences of them, that `text` holds. */
  foundIn(text: string): string[] {
    const folded = fold(text);
    return this.#parts.filter((part) => folded.includes(part));
  }

  blank(text: string): string {
    const byLine = text.replace(/.+/g, (line) => this.#blankLine(line));
    // A passage may have been wrapped over several lines.
    return this.#blankLine(byLine);
  }

  #blankLine(text: string): string {
    return this.foundIn(text).reduce((rest, part) => {
      const line = oneLine(rest);
      let start = 0;
      const pieces = lowerCase(line)
        .split(part)
        .map(({ length }) => {
          const piece = line.slice(start, start + length);
          start += length + part.length;
          return piece;
        });
      return pieces.join(PURGED_MARK);
    }, text);
  }
}
