import { STOP_WORDS } from "../stop-words.ts";
import { termsOf } from "../terms.ts";
import type { Digest, DigestKind, Line } from "./digest.ts";

const MOST_TERMS = 32;
const CANDIDATES = 24;

export interface Found extends Line {
  /** The query's terms that it holds. */
  matched: string[];
  /** How many subject terms it has. */
  length: number;
}

export const subjectTerms = (text: string): string[] =>
  [...new Set(termsOf(text, "query"))].filter((term) => !STOP_WORDS.has(term));

/** Those that hold the most of `terms` first, and among equals by BM25. */
export function findLines(digest: Digest, kinds: DigestKind[], terms: string[], sources?: string[]): Found[] {
  // Longer words are likelier to be rare.
  const asked = terms.toSorted((a, b) => b.length - a.length).slice(0, MOST_TERMS);
  return kinds
    .flatMap((kind) => digest.search(kind, asked, CANDIDATES, sources))
    .map(({ terms: own, ...line }) => {
      const held = new Set(own.split(" ").filter((term) => !STOP_WORDS.has(term)));
      return { ...line, matched: terms.filter((term) => held.has(term)), length: held.size };
    })
    .sort((a, b) => b.matched.length - a.matched.length);
}
