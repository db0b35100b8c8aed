// Turns a reader's scope and a filter into SQL on the catalog's `memories` table, so that callers write none.
import { type Kind, type Origin, OWNER, type Status } from "../../model/vocabulary.ts";
import { hidesEpisodes, type Scope } from "../memories/scope.ts";

export interface SqlFragment {
  sql: string;
  values: unknown[];
}

type OneOrMore<Value> = Value | readonly Value[];

/** The filters that have an index and match few memories. One that is given as null matches none. */
interface Identity {
  id?: OneOrMore<string>;
  idStart?: string;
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
  /** Leaves out the memories that have both. */
  without?: { kind: Kind; origin: Origin };
  hasKey?: boolean;
  /** Rules that have this part, or that lack it. A retired rule has none. */
  has?: "paths" | "guard" | "proposed_guard";
  lacks?: "paths";
  isRestricted?: boolean;
  isShareable?: true;
  isPurged?: boolean;
  isPublished?: boolean;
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

/** The owner's scope: every memory on the ledger, whichever agent's it is. */
export const EVERY_AGENT: Scope = { isolated: false, view: "ledger" };
/** What is served to anyone: the published memories, and not the copies that they have replaced. */
export const SERVED: Scope = { isolated: false, view: "served" };
/** All that the catalog has, with the published memories. */
export const EVERYTHING: Scope = { isolated: false, view: "all" };

const VIEWS = {
  own: "m.published IS NULL AND NOT m.replaced",
  served: "NOT m.replaced",
  ledger: "m.published IS NULL",
  all: "1",
};

/** The user's own rules. An index of the catalog has this very condition. */
export const USERS_RULES = { status: "active", kind: "preference", origin: ["owner", "captured"] } as const;

const ORDERS = {
  "first saved": () => "m.doc",
  "last saved": () => "m.doc DESC",
  oldest: (created: string) => `${created}, m.doc`,
  newest: (created: string) => `${created} DESC, m.doc DESC`,
  "first purged": () => "m.purged",
};

/** Conditions that must all hold, and their values in order. */
class Conditions {
  sql = "1";
  readonly values: unknown[] = [];

  add(sql: string, ...values: unknown[]): void {
    this.sql += ` AND ${sql}`;
    this.values.push(...values);
  }

  among(column: string, value: unknown): void {
    if (Array.isArray(value)) this.add(`${column} IN (SELECT value FROM json_each(?))`, JSON.stringify(value));
    else this.add(`${column} = ?`, value);
  }
}

const quoted = (word: string): string => `'${word.replaceAll("'", "''")}'`;

/** As `among`, with the values written into the SQL: SQLite uses a partial index only where it can see the value. */
function spelledAmong(column: string, value: OneOrMore<string>): string {
  return typeof value === "string" ? `${column} = ${quoted(value)}` : `${column} IN (${value.map(quoted).join(", ")})`;
}

const BY_IDENTITY: Record<keyof Identity, (where: Conditions, value: unknown) => void> = {
  id: (where, id) => where.among("m.id", id),
  idStart: (where, start) => where.add("m.id >= ? AND m.id < ?", start, `${start}~`),
  doc: (where, doc) => where.among("m.doc", doc),
  key: (where, key) => where.among("m.key", key),
  // "/" is the character after the "." that follows a note's key in the keys of its parts.
  noteKey: (where, key) => where.add("m.key >= ? AND m.key < ?", key, `${key}/`),
  idOrKey: (where, name) => where.add("m.doc IN (SELECT doc FROM memories WHERE id = ? OR key = ?)", name, name),
  session: (where, session) => where.among("m.session", session),
  textHash: (where, hash) => where.among("m.text_hash", hash),
  path: (where, path) => where.among("m.path", path),
};

/** The one rule of who sees what, for search, listing, MCP and injected context. */
function addScope(where: Conditions, scope: Scope, unindexed: string): void {
  const { reader, isolated, agent, kind, docs, view = "own" } = scope;
  where.add(VIEWS[view]);
  if (reader !== undefined && isolated) {
    // The origin counts too, or an agent could reach the others by labelling its memory as the owner's.
    where.add(`(m.agent = ? OR (m.agent = '${OWNER}' AND m.origin <> 'agent'))`, reader);
  } else if (hidesEpisodes(scope)) {
    where.add("(m.audience = 'project' OR m.agent = ?)", reader);
  }
  if (agent !== undefined) where.add("m.agent = ?", agent);
  if (kind !== undefined) where.add(`${unindexed}m.kind = ?`, kind);
  // A restricted memory's tags are known only once it is decrypted.
  if (scope.tag) where.add("(m.restricted OR ? IN (SELECT value FROM json_each(m.tags)))", scope.tag);
  if (scope.author) where.add("instr(m.author, ?)", scope.author);
  if (scope.between) where.add("+m.created_ms BETWEEN ? AND ?", ...scope.between);
  if (scope.pinned) where.add("m.id IN (SELECT id FROM pins WHERE version NOT NULL)");
  if (docs) where.among("m.doc", docs);
}

function addTraits(where: Conditions, filter: MemoryFilter, unindexed: string): void {
  const { status, kind, origin, hasKey, isRestricted, isPurged, afterDoc, beforeDoc, newerThan, olderThan } = filter;
  const created = `${unindexed}m.created_ms`;
  if (status !== undefined) where.add(spelledAmong(`${unindexed}m.status`, status));
  if (kind !== undefined) where.add(spelledAmong(`${unindexed}m.kind`, kind));
  if (origin !== undefined) where.add(spelledAmong(`${unindexed}m.origin`, origin));
  if (filter.without) where.add("(m.kind, m.origin) <> (?, ?)", filter.without.kind, filter.without.origin);
  if (filter.has) where.add(`m.${filter.has} IS NOT NULL`);
  if (filter.lacks) where.add(`m.${filter.lacks} IS NULL`);
  if (hasKey !== undefined) where.add(`+m.key IS ${hasKey ? "NOT " : ""}NULL`);
  // The equality lets SQLite read the index of restricted memories in the order of `doc`.
  if (isRestricted) where.add("m.restricted AND m.restricted = 1");
  if (isRestricted === false) where.add("m.restricted IS NOT 1");
  if (filter.isShareable) where.add("+m.shareable");
  if (isPurged !== undefined) where.add(isPurged ? "m.purged" : "NOT m.purged");
  if (filter.isPublished !== undefined) where.add(`m.published IS ${filter.isPublished ? "NOT " : ""}NULL`);
  if (afterDoc !== undefined) where.add("m.doc > ?", afterDoc);
  if (beforeDoc !== undefined) where.add("m.doc < ?", beforeDoc);
  if (newerThan) where.add(`(${created}, m.doc) > (?, ?)`, newerThan.created_ms, newerThan.doc);
  if (olderThan) where.add(`(${created}, m.doc) < (?, ?)`, olderThan.created_ms, olderThan.doc);
  for (const { sql, values } of filter.ifActive ?? [])
    where.add(status === "active" ? sql : `(m.status <> 'active' OR ${sql})`, ...values);
  if (filter.createdIn) {
    const spans = filter.createdIn.map(() => `${created} BETWEEN ? AND ?`);
    where.add(`(${spans.join(" OR ") || "0"})`, ...filter.createdIn.flat());
  }
}

/** The clauses from WHERE on, for a query that names `memories` as `m`. */
export function whereMemories(scope: Scope, filter: MemoryFilter): SqlFragment {
  const where = new Conditions();
  for (const field of Object.keys(filter) as (keyof Identity)[]) BY_IDENTITY[field]?.(where, filter[field] ?? null);
  // SQLite has no statistics here, and might read every active memory for one id. A `+` hides a column's index.
  const unindexed = where.values.length > 0 || scope.docs || scope.pinned || filter.isJoined ? "+" : "";
  addScope(where, scope, unindexed);
  addTraits(where, filter, unindexed);
  const { first, order, limit, offset = 0 } = filter;
  const orders = first
    ? Object.entries<OneOrMore<string>>(first).map(([column, value]) => `NOT ${spelledAmong(`m.${column}`, value)}`)
    : [];
  if (order) orders.push(ORDERS[order](`${unindexed}m.created_ms`));
  let sql = `WHERE ${where.sql}`;
  if (orders.length > 0) sql += ` ORDER BY ${orders.join(", ")}`;
  // SQLite plans a statement anew each time that its limit is bound.
  if (limit !== undefined) sql += ` LIMIT ${Math.trunc(limit)}`;
  return offset > 0 ? { sql: `${sql} OFFSET ?`, values: [...where.values, offset] } : { sql, values: where.values };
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
  replaced: 0 | 1;
}

/** A query that gives `MemorySummary` rows. An index joins its own tables to this, and never to the catalog's. */
export function selectMemories(scope: Scope, filter: MemoryFilter = {}): SqlFragment {
  const where = whereMemories(scope, filter);
  const columns = "m.doc, m.id, m.path, m.kind, m.status, m.origin, m.session, m.created_ms";
  return { sql: `SELECT ${columns} FROM memories m ${where.sql}`, values: where.values };
}
