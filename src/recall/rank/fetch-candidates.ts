// The SQL queries that fetch memories worth scoring: by words, by date, by number, or by their place in a session.
// Limits are written into the SQL, because SQLite plans a statement anew each time that its limit is bound.
import { KINDS, type Kind, type Origin } from "../../model/vocabulary.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import { EVERY_AGENT, type Scope, selectMemories } from "../../store/index.ts";
import type { IndexedText } from "../index/search-index.ts";
import type { Period } from "./period.ts";
import type { QueryTerm } from "./query.ts";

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
  SELECT doc, c0 AS title, c1 AS body, c2 AS labels, c3 AS cues, m.id, kind, origin, session, created_ms
  FROM chosen CROSS JOIN search_content ON search_content.id = doc
  CROSS JOIN (${selectMemories(EVERY_AGENT).sql}) m USING (doc)`;

const load = (db: Database, chosen: string, ...values: unknown[]): Candidate[] => db.all(withTexts(chosen), ...values);

const anyOf = (terms: QueryTerm[]): string => terms.map(({ term }) => `"${term}"`).join(" OR ");

export function byBm25(db: Database, terms: QueryTerm[], scope: Scope, limit: number, period?: Period): Candidate[] {
  const inScope = selectMemories(scope, { createdIn: period });
  if (!period && !scope.docs) {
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
export function bySharedTerms(db: Database, terms: QueryTerm[], scope: Scope, limit: number): Candidate[] {
  const inScope = selectMemories(scope);
  const shared = `SELECT search.rowid AS doc, sum(term.value) AS weight
    FROM json_each(?) term CROSS JOIN search ON search MATCH term.key GROUP BY doc ORDER BY weight DESC, doc DESC`;
  // SQLite keeps a subquery's order only if it has a limit.
  const best = `SELECT m.doc FROM (${shared} LIMIT -1) shared CROSS JOIN (${inScope.sql}) m ON m.doc = shared.doc LIMIT ${limit}`;
  const weights = Object.fromEntries(terms.map(({ term, weight }) => [`"${term}"`, weight]));
  return load(db, best, JSON.stringify(weights), ...inScope.values);
}

/** Some of what was written in a period, whatever its words. */
export function byPeriod(db: Database, period: Period, scope: Scope, limit: number): Candidate[] {
  const active = selectMemories(scope, { status: "active" });
  const written = `SELECT m.doc FROM json_each(?) span CROSS JOIN json_each(?) kind CROSS JOIN (${active.sql}) m
    ON m.kind = kind.value AND m.created_ms BETWEEN span.value ->> 0 AND span.value ->> 1 LIMIT ${limit}`;
  return load(db, written, JSON.stringify(period), JSON.stringify(KINDS), ...active.values);
}

export function byDocs(db: Database, docs: number[], scope: Scope): Candidate[] {
  const inScope = selectMemories(scope);
  const named = `SELECT m.doc FROM json_each(?) named CROSS JOIN (${inScope.sql}) m ON m.doc = named.value`;
  return load(db, named, JSON.stringify(docs), ...inScope.values);
}

/** Gives a memory and up to `reach` on each side of it in its session, in their order. */
export function sessionReader(db: Database, scope: Scope, reach: number): (candidate: Candidate) => Candidate[] {
  const inScope = selectMemories(scope, { status: "active", isJoined: true });
  const side = (condition: string, order: string): string =>
    `SELECT doc FROM (SELECT doc FROM (${inScope.sql}) WHERE session = ? AND ${condition} ORDER BY ${order} LIMIT ${reach})`;
  const sql = withTexts(`${side("doc < ?", "doc DESC")} UNION ALL ${side("doc >= ?", "doc")}`);
  return ({ doc, session }) => {
    const values = [...inScope.values, session, doc];
    return db.all<Candidate>(sql, ...values, ...values).sort((a, b) => a.created_ms - b.created_ms || a.doc - b.doc);
  };
}
