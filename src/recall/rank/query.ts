// Reads a query: its terms and how rare each is, and the period or identifier that it names.
import type { Database } from "../../platform/sqlite/database.ts";
import { isTopical } from "../episodes/topic-terms.ts";
import { LATIN_LANGUAGES } from "../index/languages.ts";
import { DOCUMENT_COUNT, inTitles, TERM_COUNT } from "../index/search-index.ts";
import { languageTerm, queryStems } from "../index/stems.ts";
import { QUALIFIERS, STOP_WORDS } from "../index/stop-words.ts";
import { identifierTerm, termsOf } from "../index/terms.ts";
import { type Period, periodOf } from "./period.ts";

const MOST_TERMS = 32;
/** The stems of words that ask for an account of some work, and name no subject. */
export const ACCOUNT = new Set(
  "happen decid decis accomplish summari summar recap ship progress learn discuss".split(" "),
);

export interface QueryTerm {
  term: string;
  /** The stems of its word in other languages, which match in its place. */
  stems: string[];
  /** How many memories hold it. */
  documents: number;
  /** Its inverse document frequency. */
  weight: number;
  /** Its inverse document frequency among titles. */
  titleWeight: number;
  /** The term counts only in a memory that another term has found. */
  onlyQualifies: boolean;
}

/** All that matches a term. */
export const formsOf = ({ term, stems }: Pick<QueryTerm, "term" | "stems">): string[] => [term, ...stems];

export interface Query {
  /** The terms that some memory holds, rarest first. */
  terms: QueryTerm[];
  /** How many subject words the query has, held by a memory or not. */
  size: number;
  documents: number;
  averageLength: number;
  averageTitle: number;
}

/** How many memories hold each of these terms. */
export function countsOf(db: Database, keys: string[]): Map<string, number> {
  const sql = "SELECT term, documents FROM json_each(?) CROSS JOIN terms ON term = value";
  const rows = db.all<{ term: string; documents: number }>(sql, JSON.stringify(keys));
  return new Map(rows.map(({ term, documents }) => [term, documents]));
}

/** Any text is a valid query: it is split like a memory, and none of it is ever read as FTS5 syntax. */
export function analyseQuery(
  db: Database,
  text: string,
  qualifying: Iterable<string> = [],
  more: string[] = [],
): Query {
  const stored = countsOf(db, LATIN_LANGUAGES.map(languageTerm));
  const { stems, stopTerms } = queryStems(
    text,
    LATIN_LANGUAGES.filter((language) => stored.has(languageTerm(language))),
  );
  // Other languages' lists hold some words of substance, so their stop words still improve a match.
  const qualifiers = new Set([...qualifying, ...stopTerms]);
  const all = [...new Set(termsOf(text, "query").concat(more))];
  const subject = all.filter((term) => !STOP_WORDS.has(term) && !qualifiers.has(term));
  const wanted = subject.length > 0 ? [...subject, ...all.filter((term) => qualifiers.has(term))] : all;
  const counts = countsOf(db, [DOCUMENT_COUNT, TERM_COUNT, ...wanted, ...[...stems.values()].flat()]);
  const heldStems = (term: string): string[] => stems.get(term)?.filter((stem) => counts.has(stem)) ?? [];
  const count = (key: string): number => Math.max(...[key, ...heldStems(key)].map((form) => counts.get(form) ?? 0));
  const held = wanted
    .filter(count)
    .sort((a, b) => count(a) - count(b))
    .slice(0, MOST_TERMS);
  const titleCounts = countsOf(db, [DOCUMENT_COUNT, TERM_COUNT, ...held].map(inTitles));
  const titleCount = (key: string): number => titleCounts.get(inTitles(key)) ?? 0;
  const total = count(DOCUMENT_COUNT);
  // Unlike FTS5's own, this form stays positive, so that ranking works in a store of three memories.
  const rarity = (documents: number): number => Math.log(1 + (total - documents + 0.5) / (documents + 0.5));
  return {
    terms: held.map((term) => ({
      term,
      stems: heldStems(term),
      documents: count(term),
      weight: rarity(count(term)),
      // Where few memories have a title, its words must not seem rare for that reason.
      titleWeight: rarity((titleCount(term) * total) / Math.max(titleCount(DOCUMENT_COUNT), 1)),
      onlyQualifies: subject.length > 0 && qualifiers.has(term),
    })),
    size: subject.length,
    documents: total,
    averageLength: count(TERM_COUNT) / Math.max(total, 1),
    averageTitle: titleCount(TERM_COUNT) / Math.max(titleCount(DOCUMENT_COUNT), 1),
  };
}

/** A query that somebody asked, which may speak of time as well as of a subject. */
export interface Question extends Query {
  period: Period | undefined;
  /** It names a period and no subject that a memory has, as "what did we do last week?" does. */
  isOnlyPeriod: boolean;
  /** Its term, if the query is one identifier and some memory holds the whole of it. */
  identifier: string | undefined;
}

/** `more` are terms to look for besides those of the text. */
export function analyseQuestion(db: Database, text: string, more: string[] = []): Question {
  const period = periodOf(text, Date.now());
  const periodTerms = termsOf(period?.words ?? "", "query");
  const query = analyseQuery(db, text, period?.isRelative ? [...QUALIFIERS, ...periodTerms] : QUALIFIERS, more);
  const isSubject = ({ term }: QueryTerm): boolean =>
    isTopical(term) && !ACCOUNT.has(term) && !periodTerms.includes(term);
  const isOnlyPeriod = period !== undefined && !query.terms.some(isSubject);
  // The period's work is the whole answer. Only a date is still worth looking for in other memories' text.
  if (isOnlyPeriod)
    query.terms = query.terms.filter(({ term }) => !period.isRelative && periodTerms.includes(term) && isTopical(term));
  const whole = identifierTerm(text);
  const identifier = query.terms.some(({ term }) => term === whole) ? whole : undefined;
  return { ...query, period, isOnlyPeriod, identifier };
}
