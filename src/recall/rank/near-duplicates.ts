import { stemmer } from "stemmer";
import type { Memory } from "../../model/schemas/memory.ts";
import { hasOwnTitle } from "../../model/text.ts";
import { meaningOf, type Word, wordingOf } from "../wording/wording.ts";

const START_CHARS = 400;
const LEAST_SHARED = 0.5;

/** Stems a word. Nothing is lost by listing a hit under another, so endings count for less here than in a merge. */
const withoutEnding = (word: Word): Word =>
  word.isName ? word : { ...word, text: word.text === "their" ? "it" : stemmer(word.text) };

/** A memory's words, to be compared with others'. Only a pair whose starts share many letters is compared in full. */
export class Wording {
  readonly #text: string;
  readonly #start: Set<string>;
  #meaning: string | undefined;

  constructor(memory: Memory) {
    this.#text = hasOwnTitle(memory) ? `${memory.title}\n${memory.body}` : memory.body;
    this.#start = new Set(
      this.#text
        .slice(0, START_CHARS)
        .toLowerCase()
        .match(/[a-z]{4}|[^\0-\x7f]/g),
    );
  }

  saysTheSameAs(other: Wording): boolean {
    let shared = 0;
    for (const part of this.#start) if (other.#start.has(part)) shared++;
    return shared >= LEAST_SHARED * Math.max(this.#start.size, other.#start.size) && this.#read() === other.#read();
  }

  #read(): string {
    this.#meaning ??= meaningOf(wordingOf(this.#text).map(withoutEnding)) || this.#text;
    return this.#meaning;
  }
}
