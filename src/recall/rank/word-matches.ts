import type { Database } from "../../platform/sqlite/database.ts";
import type { Scope } from "../../store/index.ts";
import { scoreWords, type WordMatch } from "./bm25.ts";
import { byBm25, bySharedTerms } from "./fetch-candidates.ts";
import type { Interval } from "./period.ts";
import type { Query, QueryTerm } from "./query.ts";

/** Past this size a budget grows with the store. Even rare words are then in many memories, and one finds too little. */
const LARGE_STORE = 100_000;

export interface WordEffort {
  /** How many memories FTS5 hands over for exact scoring. */
  candidates: number;
  /** How many index entries FTS5 may read to choose them, in a store of up to `LARGE_STORE` memories. */
  postings: number;
  /** Choose the candidates without regard to length or repetition, which is several times quicker in a cold process. */
  rough?: boolean;
}

const findingTerms = (terms: QueryTerm[]): QueryTerm[] => terms.filter(({ onlyQualifies }) => !onlyQualifies);

/** The rarest terms that fit the budget, and always one. A common term costs the most and tells the least. */
export function affordable(query: Query, postings: number): QueryTerm[] {
  const budget = postings * Math.max(query.documents / LARGE_STORE, 1);
  let spent = 0;
  return findingTerms(query.terms).filter(({ documents }, index) => {
    spent += documents;
    return index === 0 || spent <= budget;
  });
}

/** The best matches in scope by their own words, best first, and whether more effort could find others. */
export function wordMatches(
  db: Database,
  query: Query,
  scope: Scope,
  effort: WordEffort,
  createdIn?: Interval[],
): { matches: WordMatch[]; isAll: boolean } {
  const terms = affordable(query, effort.postings);
  if (terms.length === 0) return { matches: [], isAll: true };
  const rows = (effort.rough ? bySharedTerms : byBm25)(db, terms, scope, effort.candidates, createdIn);
  return {
    matches: rows.map((row) => scoreWords(query, row)).sort((a, b) => b.wordScore - a.wordScore || b.doc - a.doc),
    isAll: rows.length < effort.candidates && terms.length === findingTerms(query.terms).length,
  };
}
