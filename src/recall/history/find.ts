// Finds the commits that answer a query, and measures how much of the query a commit or a memory covers.

import { LIMITS } from "../../model/limits.ts";
import { isTopical } from "../episodes/topic-terms.ts";
import { excerptOf } from "../excerpt.ts";
import { termsOf } from "../index/terms.ts";
import { scoreWords } from "../rank/bm25.ts";
import { isWithin, periodOf } from "../rank/period.ts";
import { ACCOUNT, analyseQuery, formsOf, type Query, type QueryTerm } from "../rank/query.ts";
import { subjectTerms } from "../repo-index/find.ts";
import type { CommitFilter, CommitIndex, IndexedCommit } from "./commit-index.ts";

const EXCERPT_CHARS = 600;
const CANDIDATES = 60;
/** How many of the best get an excerpt. */
const READ = 10;
/** A long query, such as a pasted report, is covered by this many of its rarer words. */
const ENOUGH_TERMS = 8;
/** What a reverted commit says is no longer how things are. */
const REVERTED_SHARE = 0.7;
/** Each file in hand costs a search. */
const MOST_NEAR = 8;

export interface CommitMatch {
  commit: IndexedCommit;
  excerpt: string;
  coverage: number;
}

interface FoundCommits {
  /** Best first. */
  matches: CommitMatch[];
  /** The newest commits of the period or the file, if the query asks for nothing more. */
  latest: CommitMatch[];
  /** The share of the query's weight that some terms hold, from 0 to 1. Scores cannot be compared between indexes. */
  coverageOf(terms: string): number;
}

export function commitExcerpt({ subject, message }: IndexedCommit, terms: QueryTerm[]): string {
  // A list item's number, with its full stop, would pass for a sentence.
  return excerptOf(message.slice(subject.length).replace(/^( *\d+)\. /gm, "$1) "), terms, EXCERPT_CHARS);
}

/** Measures how much of `terms`, by their weights, a text's terms hold. */
function coverageBy(query: Query, terms: string[]): (held: string) => number {
  const known = new Map(query.terms.map((one) => [one.term, one]));
  // A word that no commit has counts as much as the rarest that one has.
  const rarest = query.terms[0]?.weight ?? 1;
  const asked = terms.map((term) => known.get(term) ?? { term, stems: [], weight: rarest });
  const sum = (some: { weight: number }[]): number => some.reduce((total, { weight }) => total + weight, 0);
  const whole = Math.min(sum(asked), ENOUGH_TERMS * rarest) || 1;
  return (text) => {
    const held = new Set(text.split(" "));
    return Math.min(1, sum(asked.filter((one) => formsOf(one).some((form) => held.has(form)))) / whole);
  };
}

const distinct = (commits: IndexedCommit[]): IndexedCommit[] => [
  ...new Map(commits.map((one) => [one.doc, one])).values(),
];

/** A commit of a file in `near` wins a tie. */
export function findCommits(index: CommitIndex, text: string, filter: CommitFilter, near: string[]): FoundCommits {
  const { path } = filter;
  const period = periodOf(text, Date.now());
  const within = period && (period.isRelative ? period.around : period.named);
  const undated = period ? text.replace(period.words, " ") : text;
  const subject = subjectTerms(undated).filter((term) => !period || !ACCOUNT.has(term));
  const query = analyseQuery(index.db, text);
  const forms = query.terms.flatMap(formsOf);
  const coverageOf = coverageBy(query, subject);
  // A commit from another time must hold the period's words, as one about a dated version does.
  const coverageOutside = coverageBy(query, subjectTerms(text));
  const covers = ({ date_ms }: IndexedCommit, terms: string): number =>
    (within && !isWithin(within, date_ms) ? coverageOutside : coverageOf)(terms);

  const inHand =
    path === undefined
      ? near.slice(0, MOST_NEAR).flatMap((one) => index.best(forms, READ, { ...filter, path: one }))
      : [];
  const dated = within ? index.best(forms, CANDIDATES, { ...filter, within }) : [];
  const scored = distinct([...index.best(forms, CANDIDATES, filter), ...dated, ...inHand]).map((commit) => {
    const share =
      covers(commit, `${commit.title} ${commit.body} ${commit.labels}`) * (commit.reverted_by ? REVERTED_SHARE : 1);
    return { commit, share, score: scoreWords(query, commit).wordScore * share };
  });
  const most = Math.max(...scored.map(({ share }) => share));
  const leads = ({ commit, share }: (typeof scored)[number]): number =>
    Number(share === most && inHand.some(({ doc }) => doc === commit.doc));
  scored.sort((a, b) => leads(b) - leads(a) || b.score - a.score || b.commit.doc - a.commit.doc);
  const matchOf = (commit: IndexedCommit): CommitMatch => {
    const excerpt = commitExcerpt(commit, query.terms);
    // A long message has most words somewhere, so only the part that is shown counts.
    return { commit, excerpt, coverage: covers(commit, [commit.title, ...termsOf(excerpt), commit.labels].join(" ")) };
  };
  const hasNoSubject = period ? !subject.some(isTopical) : path !== undefined && subject.length === 0;
  return {
    matches: scored.slice(0, READ).map(({ commit }) => matchOf(commit)),
    latest: hasNoSubject ? index.newest(LIMITS.commitHits, { ...filter, within }).map(matchOf) : [],
    coverageOf,
  };
}
