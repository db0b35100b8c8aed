import { type Scope, scopeCondition } from "../store/scope.ts";
import type { Database } from "../store/sqlite.ts";
import type { Query, QueryTerm } from "./query.ts";
import type { IndexedText } from "./search-index.ts";

const K1 = 1.2;
const B = 0.75;
const TITLE_WEIGHT = 2;

export interface Ranked {
  doc: number;
  score: number;
  matched: QueryTerm[];
  /** How many terms the memory has. */
  length: number;
}

export interface Effort {
  /** How many memories FTS5 hands over for exact scoring. */
  candidates: number;
  /** How many index entries FTS5 may read to choose them. */
  postings: number;
  /** Choose them without regard to length or repetition, which is several times quicker in a cold process. */
  rough?: boolean;
}

function occurrences(padded: string, term: string): number {
  let count = 0;
  for (let at = padded.indexOf(term); at >= 0; at = padded.indexOf(term, at + term.length - 1)) count++;
  return count;
}

/** BM25 over all of the query's terms, also the common ones that took no part in choosing the candidates. */
function score(query: Query, { doc, title, body, labels }: IndexedText & { doc: number }): Ranked {
  const heading = ` ${title} `;
  const rest = ` ${body} ${labels} `;
  const size = `${title} ${body} ${labels}`.split(" ").length;
  const damping = K1 * (1 - B + (B * size) / Math.max(query.averageLength, 1));
  const ranked: Ranked = { doc, score: 0, matched: [], length: size };
  for (const term of query.terms) {
    const padded = ` ${term.term} `;
    const frequency = TITLE_WEIGHT * occurrences(heading, padded) + occurrences(rest, padded);
    if (frequency === 0) continue;
    ranked.score += (term.weight * frequency * (K1 + 1)) / (frequency + damping);
    ranked.matched.push(term);
  }
  return ranked;
}

/** The rarest terms that fit the budget, and always one. A common term costs the most and tells the least. */
function affordable(terms: QueryTerm[], postings: number): QueryTerm[] {
  let spent = 0;
  return terms.filter(({ documents }, index) => {
    spent += documents;
    return index === 0 || spent <= postings;
  });
}

type Candidate = IndexedText & { doc: number };

const withTexts = (best: string): string =>
  `WITH best AS MATERIALIZED (${best}) SELECT doc, title, body, labels FROM best CROSS JOIN search ON search.rowid = doc`;

function byBm25(db: Database, terms: QueryTerm[], scope: Scope, limit: number): Candidate[] {
  const inScope = scopeCondition(scope);
  const best = `SELECT m.doc FROM search CROSS JOIN memories m ON m.doc = search.rowid
    WHERE search MATCH ? AND ${inScope.sql} ORDER BY bm25(search, ${TITLE_WEIGHT}), m.doc DESC LIMIT ?`;
  return db.all(withTexts(best), terms.map(({ term }) => `"${term}"`).join(" OR "), ...inScope.values, limit);
}

/** Adds up the weights of the terms that each memory holds. BM25 would read a page for every match's length. */
function bySharedTerms(db: Database, terms: QueryTerm[], scope: Scope, limit: number): Candidate[] {
  const inScope = scopeCondition(scope);
  const shared = `SELECT search.rowid AS doc, sum(term.value) AS weight
    FROM json_each(?) term CROSS JOIN search ON search MATCH term.key GROUP BY doc ORDER BY weight DESC, doc DESC`;
  // SQLite keeps a subquery's order only if it has a limit.
  const best = `SELECT m.doc FROM (${shared} LIMIT -1) shared CROSS JOIN memories m ON m.doc = shared.doc
    WHERE ${inScope.sql} LIMIT ?`;
  const weights = Object.fromEntries(terms.map(({ term, weight }) => [`"${term}"`, weight]));
  return db.all(withTexts(best), JSON.stringify(weights), ...inScope.values, limit);
}

/** The best matches in scope, best first, and whether more effort could find others. */
export function rank(db: Database, query: Query, scope: Scope, effort: Effort): { ranked: Ranked[]; isAll: boolean } {
  const terms = affordable(query.terms, effort.postings);
  if (terms.length === 0) return { ranked: [], isAll: true };
  const rows = (effort.rough ? bySharedTerms : byBm25)(db, terms, scope, effort.candidates);
  return {
    ranked: rows.map((row) => score(query, row)).sort((a, b) => b.score - a.score || b.doc - a.doc),
    isAll: rows.length < effort.candidates && terms.length === query.terms.length,
  };
}
