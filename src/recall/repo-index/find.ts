import { STOP_WORDS } from "../index/stop-words.ts";
import { termsOf } from "../index/terms.ts";
import type { Line, RepoIndex, RepoIndexKind } from "./repo-index.ts";

const MOST_TERMS = 32;
const CANDIDATES = 24;

export interface Found extends Line {
  /** The query's terms that it holds. */
  matched: string[];
}

export const subjectTerms = (text: string): string[] =>
  [...new Set(termsOf(text, "query"))].filter((term) => !STOP_WORDS.has(term));

/** The lines that hold the most of `terms` first, and among equals by BM25. */
export function findLines(index: RepoIndex, kinds: RepoIndexKind[], terms: string[], sources?: string[]): Found[] {
  // Longer words are likelier to be rare.
  const asked = terms.toSorted((a, b) => b.length - a.length).slice(0, MOST_TERMS);
  return kinds
    .flatMap((kind) => index.search(kind, asked, CANDIDATES, sources))
    .map(({ terms: own, ...line }) => {
      const held = new Set(own.split(" ").filter((term) => !STOP_WORDS.has(term)));
      return { ...line, matched: terms.filter((term) => held.has(term)) };
    })
    .sort((a, b) => b.matched.length - a.matched.length);
}
