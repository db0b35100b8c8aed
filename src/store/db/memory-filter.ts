// Turns a reader's scope and a filter into SQL on the catalog's `memories` table, so that callers write none.
import { type Kind, type Origin, OWNER, type Status } from "../../model/vocabulary.ts";
import type { Scope } from "../memories/scope.ts";

export interface SqlFragment {
  sql: string;
  values: unknown[];
}

type OneOrMore<Value> = Value | readonly Value[];

/** The filters that have an index and match few memories. One that is given as null matches none. */
interface Identity {
  id?: OneOrMore<string>;
  doc?: number;
  key?: OneOrMore<string>;
  /** The key of an imported note. It matches the note's parts too. */
  noteKey?: string;
  idOrKey?: string;
  session?: string | null;
  textHash?: OneOrMore<string>;
  path?: OneOrMore<string>;
}

/** Which memories to list, and in what order. All that is given must hold. */
export interface MemoryFilter extends Identity {
  status?: OneOrMore<Status>;
  kind?: OneOrMore<Kind>;
  origin?: OneOrMore<Origin>;
  hasKey?: boolean;
  isRestricted?: boolean;
  isPurged?: boolean;
  /** Bounds on `doc`, which rises with each new memory. Neither is included. */
  afterDoc?: number;
  beforeDoc?: number;
  /** Bounds on the time of creation, with `doc` to settle ties. Neither is included. */
  newerThan?: { created_ms: number; doc: number };
  olderThan?: { created_ms: number; doc: number };
  /** Created in any of these spans, whose ends are included. */
  createdIn?: readonly (readonly [fromMs: number, toMs: number])[];
  /** Conditions on an `IndexUpdater`'s tables, which hold active memories only. `DOC` stands for the memory. */
  ifActive?: SqlFragment[];
  /** The query around this one picks a few memories by an index, so no index may be chosen here. */
  isJoined?: boolean;
  order?: keyof typeof ORDERS;
  /** Memories with one of these values come before the rest, whatever the `order`. */
  first?: { status: OneOrMore<Status> } | { kind: OneOrMore<Kind> };
  limit?: number;
  /** Only with a `limit`. */
  offset?: number;
}

export const DOC = "m.doc";

/** The owner's scope: every memory, whichever agent's it is. */
export const EVERY_AGENT: Scope = { isolated: false };

/** The user's own rules. An index of the catalog has this very condition. */
export const USERS_RULES = { status: "active", kind: "preference", origin: ["owner", "captured"] } as const;

const ORDERS = {
  "first saved": () => "m.doc",
  "last saved": () => "m.doc DESC",
  oldest: (created: string) => `${created}, m.doc`,
  newest: (created: string) => `${created} DESC, m.doc DESC`,
  "first purged": () => "m.purged",
};

const sql = (text: string, ...values: unknown[]): SqlFragment => ({ sql: text, values });

const among = (column: string, value: unknown): SqlFragment =>
  Array.isArray(value)
    ? sql(`${column} IN (SELECT value FROM json_each(?))`, JSON.stringify(value))
    : sql(`${column} = ?`, value);

/** As `among`, with the values written into the SQL: SQLite uses a partial index only where it can see the value. */
function spelledAmong(column: string, value: OneOrMore<string>): string {
  const words = [value].flat().map((word) => `'${word.replaceAll("'", "''")}'`);
  return words.length === 1 ? `${column} = ${words[0]}` : `${column} IN (${words.join(", ")})`;
}

const BY_IDENTITY: Record<keyof Identity, (value: unknown) => SqlFragment> = {
  id: (id) => among("m.id", id),
  doc: (doc) => among("m.doc", doc),
  key: (key) => among("m.key", key),
  // "/" is the character after the "." that follows a note's key in the keys of its parts.
  noteKey: (key) => sql("m.key >= ? AND m.key < ?", key, `${key}/`),
  idOrKey: (name) => sql("m.doc IN (SELECT doc FROM memories WHERE id = ? OR key = ?)", name, name),
  session: (session) => among("m.session", session),
  textHash: (hash) => among("m.text_hash", hash),
  path: (path) => among("m.path", path),
};

/** The one rule of who sees what, for search, listing, MCP and injected context. */
function inScope({ reader, isolated, acrossAgents, agent, kind, docs }: Scope, unindexed: string): SqlFragment[] {
  const parts: SqlFragment[] = [];
  if (reader !== undefined && isolated) {
    // The origin counts too, or an agent could reach the others by labelling its memory as the owner's.
    parts.push(sql(`(m.agent = ? OR (m.agent = '${OWNER}' AND m.origin <> 'agent'))`, reader));
  } else if (reader !== undefined && !acrossAgents && agent === undefined) {
    parts.push(sql("(m.audience = 'project' OR m.agent = ?)", reader));
  }
  if (agent !== undefined) parts.push(sql("m.agent = ?", agent));
  if (kind !== undefined) parts.push(sql(`${unindexed}m.kind = ?`, kind));
  if (docs) parts.push(among("m.doc", docs));
  return parts;
}

function byTraits(filter: MemoryFilter, unindexed: string): SqlFragment[] {
  const { hasKey, isRestricted, isPurged, afterDoc, beforeDoc, newerThan, olderThan, createdIn } = filter;
  const created = `${unindexed}m.created_ms`;
  const parts = (["status", "kind", "origin"] as const).flatMap((column) =>
    filter[column] === undefined ? [] : sql(spelledAmong(`${unindexed}m.${column}`, filter[column])),
  );
  if (hasKey !== undefined) parts.push(sql(`+m.key IS ${hasKey ? "NOT " : ""}NULL`));
  // The equality lets SQLite read the index of restricted memories in the order of `doc`.
  if (isRestricted) parts.push(sql("m.restricted AND m.restricted = 1"));
  if (isRestricted === false) parts.push(sql("m.restricted IS NOT 1"));
  if (isPurged !== undefined) parts.push(sql(isPurged ? "m.purged" : "NOT m.purged"));
  if (afterDoc !== undefined) parts.push(sql("m.doc > ?", afterDoc));
  if (beforeDoc !== undefined) parts.push(sql("m.doc < ?", beforeDoc));
  if (newerThan) parts.push(sql(`(${created}, m.doc) > (?, ?)`, newerThan.created_ms, newerThan.doc));
  if (olderThan) parts.push(sql(`(${created}, m.doc) < (?, ?)`, olderThan.created_ms, olderThan.doc));
  for (const { sql: text, values } of filter.ifActive ?? [])
    parts.push({ sql: filter.status === "active" ? text : `(m.status <> 'active' OR ${text})`, values });
  if (createdIn) {
    const spans = createdIn.map(() => `${created} BETWEEN ? AND ?`);
    parts.push(sql(`(${spans.join(" OR ") || "0"})`, ...createdIn.flat()));
  }
  return parts;
}

/** The clauses from WHERE on, for a query that names `memories` as `m`. */
export function whereMemories(scope: Scope, filter: MemoryFilter): SqlFragment {
  const identity = (Object.keys(BY_IDENTITY) as (keyof Identity)[])
    .filter((field) => field in filter)
    .map((field) => BY_IDENTITY[field](filter[field] ?? null));
  // SQLite has no statistics here, and might read every active memory for one id. A `+` hides a column's index.
  const unindexed = identity.length > 0 || scope.docs || filter.isJoined ? "+" : "";
  const parts = [...identity, ...inScope(scope, unindexed), ...byTraits(filter, unindexed)];
  const { first = {}, order, limit, offset = 0 } = filter;
  const orders = [
    ...Object.entries<OneOrMore<string>>(first).map(([column, value]) => `NOT ${spelledAmong(`m.${column}`, value)}`),
    ...(order ? [ORDERS[order](`${unindexed}m.created_ms`)] : []),
  ];
  const clauses = [
    sql(`WHERE ${parts.map((part) => part.sql).join(" AND ") || "1"}`, ...parts.flatMap((part) => part.values)),
    sql(orders.length > 0 ? `ORDER BY ${orders.join(", ")}` : ""),
    // SQLite plans a statement anew each time that its limit is bound.
    sql(limit === undefined ? "" : `LIMIT ${Math.trunc(limit)}`),
    offset > 0 ? sql("OFFSET ?", offset) : sql(""),
  ];
  return { sql: clauses.map((part) => part.sql).join(" "), values: clauses.flatMap((part) => part.values) };
}

/** The fields of a memory that can be read without joining its file's entry. */
export interface MemorySummary {
  doc: number;
  id: string;
  path: string;
  kind: Kind;
  status: Status;
  origin: Origin;
  session: string | null;
  created_ms: number;
}

/** A query that gives `MemorySummary` rows. An index joins its own tables to this, and never to the catalog's. */
export function selectMemories(scope: Scope, filter: MemoryFilter = {}): SqlFragment {
  const where = whereMemories(scope, filter);
  const columns = "m.doc, m.id, m.path, m.kind, m.status, m.origin, m.session, m.created_ms";
  return { sql: `SELECT ${columns} FROM memories m ${where.sql}`, values: where.values };
}
