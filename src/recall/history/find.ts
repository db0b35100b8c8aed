// Finds the commits that answer a query, and measures how much of the query a commit or a memory covers.

import { excerptOf } from "../excerpt.ts";
import { termsOf } from "../index/terms.ts";
import { scoreWords } from "../rank/bm25.ts";
import { analyseQuery, formsOf, type QueryTerm } from "../rank/query.ts";
import { subjectTerms } from "../repo-index/find.ts";
import type { CommitIndex, IndexedCommit } from "./commit-index.ts";

const EXCERPT_CHARS = 600;
const CANDIDATES = 60;
/** How many of the best get an excerpt. */
const READ = 10;
/** A long query, such as a pasted report, is covered by this many of its rarer words. */
const ENOUGH_TERMS = 8;
/** What a reverted commit says is no longer how things are. */
const REVERTED_SHARE = 0.7;

export interface CommitMatch {
  commit: IndexedCommit;
  excerpt: string;
  coverage: number;
}

interface FoundCommits {
  /** Best first. */
  matches: CommitMatch[];
  /** The share of the query's weight that some terms hold, from 0 to 1. Scores cannot be compared between indexes. */
  coverageOf(terms: string): number;
}

export function commitExcerpt({ subject, message }: IndexedCommit, terms: QueryTerm[]): string {
  // A list item's number, with its full stop, would pass for a sentence.
  return excerptOf(message.slice(subject.length).replace(/^( *\d+)\. /gm, "$1) "), terms, EXCERPT_CHARS);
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
  const scored = index.best(query.terms.flatMap(formsOf), CANDIDATES, path).map((commit) => {
    const share =
      coverageOf(`${commit.title} ${commit.body} ${commit.labels}`) * (commit.reverted_by ? REVERTED_SHARE : 1);
    return { commit, score: scoreWords(query, commit).wordScore * share };
  });
  scored.sort((a, b) => b.score - a.score || b.commit.doc - a.commit.doc);
  const matches = scored.slice(0, READ).map(({ commit }) => {
    const excerpt = commitExcerpt(commit, query.terms);
    // A long message has most words somewhere, so only the part that is shown counts.
    return { commit, excerpt, coverage: coverageOf([commit.title, ...termsOf(excerpt), commit.labels].join(" ")) };
  });
  return { matches, coverageOf };
}
