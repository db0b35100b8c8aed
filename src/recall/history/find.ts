// Finds the commits that answer a query, and measures how much of the query a commit or a memory covers.

import { scoreWords } from "../rank/bm25.ts";
import { analyseQuery, formsOf, type QueryTerm } from "../rank/query.ts";
import { subjectTerms } from "../repo-index/find.ts";
import type { CommitIndex, IndexedCommit } from "./commit-index.ts";

const CANDIDATES = 60;
/** A long query, such as a pasted report, is covered by this many of its rarer words. */
const ENOUGH_TERMS = 8;
/** What a reverted commit says is no longer how things are. */
const REVERTED_SHARE = 0.7;

export interface FoundCommits {
  /** Best first. */
  matches: { commit: IndexedCommit; coverage: number }[];
  terms: QueryTerm[];
  /** The share of the query's weight that some terms hold, from 0 to 1. Scores cannot be compared between indexes. */
  coverageOf(terms: string): number;
}

export function findCommits(index: CommitIndex, text: string, path?: string): FoundCommits {
  const query = analyseQuery(index.db, text);
  const known = new Map(query.terms.map((one) => [one.term, one]));
  // A word that no commit has counts as much as the rarest that one has.
  const rarest = query.terms[0]?.weight ?? 1;
  const asked = subjectTerms(text).map((term) => known.get(term) ?? { term, stems: [], weight: rarest });
  const sum = (some: { weight: number }[]): number => some.reduce((total, { weight }) => total + weight, 0);
  const whole = Math.min(sum(asked), ENOUGH_TERMS * rarest) || 1;
  const coverageOf = (terms: string): number => {
    const held = new Set(terms.split(" "));
    return Math.min(1, sum(asked.filter((one) => formsOf(one).some((form) => held.has(form)))) / whole);
  };
  const matches = index.best(query.terms.flatMap(formsOf), CANDIDATES, path).map((commit) => {
    const coverage = coverageOf(`${commit.title} ${commit.body} ${commit.labels}`);
    const score = scoreWords(query, commit).wordScore * coverage * (commit.reverted_by ? REVERTED_SHARE : 1);
    return { commit, coverage, score };
  });
  matches.sort((a, b) => b.score - a.score || b.commit.doc - a.commit.doc);
  return { matches, terms: query.terms, coverageOf };
}
