// The SQL queries that fetch memories worth scoring: by words, by number, or by their place in a session.
// Limits are written into the SQL, because SQLite plans a statement anew each time that its limit is bound.
import type { Kind, Origin } from "../../model/vocabulary.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import { EVERYTHING, type Scope, selectMemories } from "../../store/index.ts";
import type { IndexedText } from "../index/search-index.ts";
import type { Interval } from "./period.ts";
import { formsOf, type QueryTerm } from "./query.ts";

/** How much more a title counts than a body when FTS5 chooses. */
const TITLE_WEIGHT = 3;
/** How many times the wanted number are ranked before their scope is tested. */
const SPARE = 3;

/** An active memory, with all that is needed to score it. */
export interface Candidate extends IndexedText {
  doc: number;
  id: string;
  kind: Kind;
  origin: Origin;
  session: string | null;
  created_ms: number;
}

/** `chosen` selects a column `doc`. The texts come from FTS5's own table of them, which takes half the time. */
const withTexts = (chosen: string): string => `WITH chosen AS MATERIALIZED (${chosen})
  SELECT doc, c0 AS title, c1 AS body, c2 AS labels, m.id, kind, origin, session, created_ms
  FROM chosen CROSS JOIN search_content ON search_content.id = doc
  CROSS JOIN (${selectMemories(EVERYTHING).sql}) m USING (doc)`;

const load = (db: Database, chosen: string, ...values: unknown[]): Candidate[] => db.all(withTexts(chosen), ...values);

const anyOf = (terms: QueryTerm[]): string => `"${terms.flatMap(formsOf).join('" OR "')}"`;

export function byBm25(
  db: Database,
  terms: QueryTerm[],
  scope: Scope,
  limit: number,
  createdIn?: Interval[],
): Candidate[] {
  const inScope = selectMemories(scope, { createdIn });
  if (!createdIn && !scope.docs) {
    // Testing every match's scope costs as much as ranking it, and most are in scope.
    const leading = `SELECT rowid AS doc, bm25(search, ${TITLE_WEIGHT}) AS cost FROM search WHERE search MATCH ?
      ORDER BY cost, doc DESC LIMIT ${SPARE * limit}`;
    const best = `SELECT m.doc FROM (${leading}) leading CROSS JOIN (${inScope.sql}) m ON m.doc = leading.doc
      ORDER BY cost, m.doc DESC LIMIT ${limit}`;
    const found = load(db, best, anyOf(terms), ...inScope.values);
    if (found.length === limit || inScope.values.length === 0) return found;
  }
  const best = `SELECT m.doc FROM search CROSS JOIN (${inScope.sql}) m ON m.doc = search.rowid
    WHERE search MATCH ? ORDER BY bm25(search, ${TITLE_WEIGHT}), m.doc DESC LIMIT ${limit}`;
  return load(db, best, ...inScope.values, anyOf(terms));
}

/** Adds up the weights of the terms that each memory holds. BM25 would read a page for every match's length. */
export function bySharedTerms(
  db: Database,
  terms: QueryTerm[],
  scope: Scope,
  limit: number,
  createdIn?: Interval[],
): Candidate[] {
  const inScope = selectMemories(scope, { createdIn });
  const shared = `SELECT search.rowid AS doc, sum(term.value) AS weight
    FROM json_each(?) term CROSS JOIN search ON search MATCH term.key GROUP BY doc ORDER BY weight DESC, doc DESC`;
  // SQLite keeps a subquery's order only if it has a limit.
  const best = `SELECT m.doc FROM (${shared} LIMIT -1) shared CROSS JOIN (${inScope.sql}) m ON m.doc = shared.doc LIMIT ${limit}`;
  const weights = Object.fromEntries(terms.map((term) => [anyOf([term]), term.weight]));
  return load(db, best, JSON.stringify(weights), ...inScope.values);
}

export function byDocs(db: Database, docs: number[], scope: Scope): Candidate[] {
  if (docs.length === 0) return [];
  const inScope = selectMemories(scope);
  const named = `SELECT m.doc FROM json_each(?) named CROSS JOIN (${inScope.sql}) m ON m.doc = named.value`;
  return load(db, named, JSON.stringify(docs), ...inScope.values);
}

/** Gives the numbers of up to `reach` memories on one side of a candidate in its session, nearest first. */
export function sessionReader(
  db: Database,
  scope: Scope,
  reach: number,
): (candidate: Candidate, side: "before" | "after") => number[] {
  const inScope = selectMemories(scope, { status: "active", isJoined: true });
  const select = (rest: string): string =>
    `SELECT doc FROM (${inScope.sql}) WHERE session = ? AND ${rest} LIMIT ${reach}`;
  const sql = { before: select("doc < ? ORDER BY doc DESC"), after: select("doc > ? ORDER BY doc") };
  return ({ doc, session }, side) =>
    db.all<{ doc: number }>(sql[side], ...inScope.values, session, doc).map((row) => row.doc);
}
