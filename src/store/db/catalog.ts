// The catalog: the SQLite index of files and memories that is derived from the ledger, and the queries on it.
import { CURRENT_SEGMENT } from "../../ledger/segments.ts";
import { EMPTY_TIP, type Tip } from "../../ledger/tip.ts";
import type { Position } from "../../ledger/walk.ts";
import { DAY_MS } from "../../model/dates.ts";
import { isCorruptDatabase } from "../../model/errors.ts";
import type { Kind, Status } from "../../model/vocabulary.ts";
import { Database } from "../../platform/sqlite/database.ts";
import { emptyDerived, type Schema, type Table } from "../../platform/sqlite/migrate.ts";
import { openCopy, openDatabase } from "../../platform/sqlite/open-database.ts";
import type { Scope } from "../memories/scope.ts";
import { PUBLISHED_TABLES, PublishedRows } from "../published/published-rows.ts";
import { REVIEWS } from "../quarantine/quarantine.ts";
import { ReviewRows } from "../quarantine/review-rows.ts";
import { TRANSCRIPTS, TranscriptRows } from "../transcripts/transcript-rows.ts";
import { cacheFile, isCacheLinked } from "../write/path-checks.ts";
import { inodeOf } from "../write/store-files.ts";
import { isUnwritable } from "../write/unwritable.ts";
import { DREAM_TABLES, DreamRows } from "./dream-rows.ts";
import type { FileEntry } from "./file-rows.ts";
import { FileRows } from "./file-rows.ts";
import type { IndexUpdater } from "./index-updater.ts";
import type { MemoryFilter, MemorySummary } from "./memory-filter.ts";
import { EVERY_AGENT, selectMemories, whereMemories } from "./memory-filter.ts";
import { PINS, type Pin } from "./pin-rows.ts";
import { RuleRows } from "./rule-rows.ts";

/**
 * Raised when the same rows would give other derived data, as after a change to how text is split into terms, or to
 * what counts as a secret.
 */
const VERSION = 7;

const TABLES: Table[] = [
  { name: "progress", columns: ["one INTEGER PRIMARY KEY", "reached TEXT"] },
  {
    name: "files",
    columns: [
      "path TEXT PRIMARY KEY",
      "hash TEXT",
      "seq INTEGER",
      "segment TEXT",
      "offset INTEGER",
      "live INTEGER",
      "foreign_seq INTEGER",
      "id TEXT",
      "change_id TEXT",
    ],
    withoutRowid: true,
  },
  {
    name: "memories",
    columns: [
      "doc INTEGER PRIMARY KEY",
      "id TEXT",
      "path TEXT",
      "key TEXT",
      "text_hash TEXT",
      "kind TEXT",
      "status TEXT",
      "agent TEXT",
      "origin TEXT",
      "audience TEXT",
      "session TEXT",
      "created_ms INTEGER",
      "tags TEXT",
      "author TEXT",
      "restricted INTEGER",
      "is_clean INTEGER",
      "purged INTEGER NOT NULL DEFAULT 0",
      // JSON, for a rule that has not been retired.
      "paths TEXT",
      "guard TEXT",
      "proposed_guard TEXT",
      // The guard goes beyond what a teammate offered.
      "has_own_guard INTEGER",
      "shareable INTEGER",
      // A hash that stands for the file's, if it comes from the integration branch and not from the ledger.
      "published TEXT",
      // The store's copy of a memory that was published. It is not served, whether the file is still there or not.
      "replaced INTEGER NOT NULL DEFAULT 0",
    ],
    indexes: {
      memories_by_id: "(id)",
      memories_by_key: "(key) WHERE key IS NOT NULL",
      memories_by_text: "(text_hash)",
      memories_by_session: "(session) WHERE session IS NOT NULL",
      memories_by_kind: "(kind, created_ms) WHERE status = 'active'",
      memories_by_time: "(created_ms)",
      memories_of_agents: "(agent) WHERE audience = 'agent' AND status = 'active'",
      memories_restricted: "(restricted) WHERE restricted",
      memories_shareable: "(shareable) WHERE shareable",
      memories_waiting: "(status) WHERE status = 'candidate'",
      memories_with_paths: "(doc) WHERE paths IS NOT NULL",
      memories_with_guards: "(doc) WHERE guard IS NOT NULL",
      memories_with_proposed_guards: "(doc) WHERE proposed_guard IS NOT NULL",
      memories_own_rules:
        "(kind, status, created_ms) WHERE status = 'active' AND kind = 'preference' AND origin IN ('owner', 'captured')",
    },
  },
  {
    name: "changes",
    columns: ["doc INTEGER", "seq INTEGER", "segment TEXT", "offset INTEGER", "at_ms INTEGER"],
    constraints: ["PRIMARY KEY (doc, seq)"],
    withoutRowid: true,
  },
  { name: "bars", columns: ["bar TEXT PRIMARY KEY"], withoutRowid: true },
  {
    name: "batches",
    columns: ["batch TEXT", "id TEXT", "op TEXT", "first_seq INTEGER", "last_seq INTEGER"],
    constraints: ["PRIMARY KEY (batch, id)"],
    withoutRowid: true,
  },
  PINS,
  REVIEWS,
  TRANSCRIPTS,
  ...DREAM_TABLES,
  ...PUBLISHED_TABLES,
];

export interface MemoryEntry extends FileEntry {
  /** The memory's number in the catalog, which rises with each new memory. */
  doc: number;
  id: string;
  key: string | null;
  text_hash: string;
  kind: Kind;
  status: Status;
  session: string | null;
  created_ms: number;
  /** The row that purged it, or 0. */
  purged: number;
  /** The built-in rules find no secret in it, which spares a hook the compiling of their patterns. */
  is_clean: 0 | 1 | null;
  /** It has no file in the store and no row on the ledger, and `path` is the repository's. */
  published: 0 | 1;
  replaced: 0 | 1;
}

/** What one change to many memories did to one of them. `op` is that of its first row. */
export interface BatchEntry {
  id: string;
  op: string;
  first_seq: number;
  last_seq: number;
}

export interface MemoryCount {
  status: Status;
  count: number;
}

export interface Progress {
  tip: Tip;
  position: Position;
}

const START: Progress = { tip: EMPTY_TIP, position: { segment: CURRENT_SEGMENT, offset: 0 } };

function savedProgress(db: Database): Progress | undefined {
  const saved = db.get<{ reached: string }>("SELECT reached FROM progress");
  return saved && JSON.parse(saved.reached);
}

const PAGE = 1000;

const SELECT_MEMORY = `SELECT m.path, m.id, coalesce(m.published, f.hash) AS hash, coalesce(f.seq, 0) AS seq, f.segment,
  f.offset, coalesce(f.live, m.status = 'active') AS live, f.foreign_seq, f.change_id, m.doc, m.key, m.text_hash, m.kind,
  m.status, m.session, m.created_ms, m.purged, m.is_clean, m.published IS NOT NULL AS published, m.replaced
  FROM memories m LEFT JOIN files f ON f.path = m.path AND m.published IS NULL`;

/** The state that the ledger's rows add up to. It is derived: deleting it loses nothing. */
export class Catalog {
  readonly indexUpdaters: IndexUpdater[];
  readonly #root: string;
  readonly #file: string;
  readonly #schema: Schema;
  readonly #log: (message: string) => void;
  readonly #busyWaitMs: number;
  #db: Database | undefined;
  #inode: number | undefined;
  /** Changes go to a private copy, because the disk is read-only or full, or the file is behind a link. */
  #inMemory = false;

  constructor(root: string, indexUpdaters: IndexUpdater[], log: (message: string) => void, busyWaitMs: number) {
    this.indexUpdaters = indexUpdaters;
    this.#file = cacheFile(root, "search.sqlite");
    this.#root = root;
    const tables = [...TABLES, ...indexUpdaters.flatMap((updater) => updater.tables)];
    this.#schema = { name: "index", version: VERSION, derived: true, tables };
    this.#log = log;
    this.#busyWaitMs = busyWaitMs;
  }

  get db(): Database {
    return this.#db ?? this.open();
  }

  open(): Database {
    this.#db ??= this.#connect();
    return this.#db;
  }

  #connect(): Database {
    this.#inMemory ||= isCacheLinked(this.#root);
    try {
      return this.#openFileOrCopy();
    } catch (error) {
      if (isUnwritable(error) && !this.#inMemory) {
        this.#inMemory = true;
        return this.#connect();
      }
      if (!isCorruptDatabase(error)) throw error;
      return this.#startAfresh();
    }
  }

  #openFileOrCopy(): Database {
    const options = { journal: "wal", synchronous: "NORMAL", waitMs: this.#busyWaitMs, log: this.#log } as const;
    const db = this.#inMemory ? openCopy(this.#file, this.#schema) : openDatabase(this.#file, this.#schema, options);
    this.#inode = inodeOf(this.#file);
    return db;
  }

  #startAfresh(): Database {
    if (this.#inMemory) return openCopy(undefined, this.#schema);
    this.#log("The index was unreadable, and is being rebuilt from the ledger.");
    try {
      Database.remove(this.#file);
    } catch (error) {
      if (!isUnwritable(error)) throw error;
      this.#inMemory = true;
      return this.#startAfresh();
    }
    return this.#openFileOrCopy();
  }

  /** Throws away an index that turned out to be corrupt. */
  discard(): void {
    this.close();
    this.#db = this.#startAfresh();
  }

  /** From now on, leaves the disk alone. */
  detach(): void {
    if (this.#inMemory) return;
    this.close();
    this.#inMemory = true;
  }

  /** Starts from a private copy of what `other` has open. */
  copyFrom(other: Catalog): void {
    this.detach();
    if (!other.#isReplaced()) this.#db = other.#db?.copy();
  }

  /** A long-lived process must notice that the index was deleted or rebuilt under it. */
  reopenIfReplaced(): void {
    if (this.#isReplaced()) this.close();
  }

  #isReplaced(): boolean {
    return this.#db !== undefined && !this.#inMemory && inodeOf(this.#file) !== this.#inode;
  }

  empty(): void {
    this.db.transaction(() => emptyDerived(this.db, this.#schema));
  }

  /** Leaves nothing of deleted rows on disk. A full-text table keeps their terms until it is rebuilt. */
  compact(): void {
    if (this.#inMemory) {
      Database.remove(this.#file);
      return;
    }
    try {
      for (const { name, using } of this.#schema.tables) {
        if (using) this.db.exec(`INSERT INTO ${name} (${name}) VALUES ('rebuild')`);
      }
      this.db.compact();
    } catch (error) {
      if (!isCorruptDatabase(error)) throw error;
      this.discard();
    }
  }

  progress(): Progress {
    return savedProgress(this.db) ?? START;
  }

  /** Changes whenever a memory does, on the ledger or on the integration branch. */
  version(): string {
    const sql = "SELECT concat((SELECT reached FROM progress), (SELECT version FROM published_head)) AS version";
    return this.db.get<{ version: string }>(sql)?.version ?? "";
  }

  get published(): PublishedRows {
    return new PublishedRows(this.db, this.indexUpdaters);
  }

  get files(): FileRows {
    return new FileRows(this.db);
  }

  get reviews(): ReviewRows {
    return new ReviewRows(this.db);
  }

  get transcripts(): TranscriptRows {
    return new TranscriptRows(this.db);
  }

  get rules(): RuleRows {
    return new RuleRows(this.db);
  }

  get dreams(): DreamRows {
    return new DreamRows(this.db);
  }

  memories(scope: Scope, filter: MemoryFilter = {}): MemoryEntry[] {
    const where = whereMemories(scope, filter);
    return this.db.all(`${SELECT_MEMORY} ${where.sql}`, ...where.values);
  }

  /** The first memory that passes the filter. */
  memory(scope: Scope, filter: MemoryFilter): MemoryEntry | undefined {
    return this.memories(scope, { ...filter, limit: 1 })[0];
  }

  /** The memory with this id, whichever agent's it is and whatever its status. */
  memoryById(id: string): MemoryEntry | undefined {
    return this.memory(EVERY_AGENT, { id });
  }

  /** Like `memories`, in the order in which they were saved, for more than should be in memory at once. */
  *pagesOfMemories(scope: Scope, filter: MemoryFilter = {}): Generator<MemoryEntry[]> {
    const after = (afterDoc = 0): MemoryEntry[] =>
      this.memories(scope, { ...filter, afterDoc, order: "first saved", limit: PAGE });
    for (let page = after(); page.length > 0; page = after(page.at(-1)?.doc)) yield page;
  }

  /** Only these fields of each memory, since a row costs by its columns and there may be very many. */
  summaries<Field extends keyof MemorySummary>(
    fields: Field[],
    filter: MemoryFilter = {},
  ): Pick<MemorySummary, Field>[] {
    const where = whereMemories(EVERY_AGENT, filter);
    return this.db.all(`SELECT ${fields.join(", ")} FROM memories m ${where.sql}`, ...where.values);
  }

  count(scope: Scope, filter: MemoryFilter): number {
    const { sql, values } = selectMemories(scope, filter);
    return this.db.get<{ count: number }>(`SELECT count(*) AS count FROM (${sql})`, ...values)?.count ?? 0;
  }

  /** How many memories there are of each status. */
  countByStatus(filter: MemoryFilter = {}): MemoryCount[] {
    const where = whereMemories(EVERY_AGENT, filter);
    const sql = `SELECT status, count(*) AS count FROM memories m ${where.sql} GROUP BY status`;
    return this.db.all(sql, ...where.values);
  }

  /** The highest `doc`, or 0 in an empty store. */
  lastDoc(): number {
    return this.db.get<{ doc: number | null }>("SELECT max(doc) AS doc FROM memories")?.doc ?? 0;
  }

  /** The memories that a row after `seq` is about. */
  idsChangedAfter(seq: number): string[] {
    const sql = "SELECT id FROM memories WHERE doc IN (SELECT doc FROM changes WHERE seq > ?)";
    return this.db.all<{ id: string }>(sql, seq).map(({ id }) => id);
  }

  /** How many memories were created and changed on each day, which is counted from 0 at `sinceMs`. */
  changesByDay(sinceMs: number): { day: number; created: number; changed: number }[] {
    const sql = `SELECT day, sum(is_first) AS created, sum(NOT is_first) AS changed
      FROM (SELECT CAST((at_ms - ?) / ${DAY_MS} AS INTEGER) AS day,
              seq = (SELECT min(seq) FROM changes WHERE doc = c.doc) AS is_first
            FROM changes c WHERE at_ms >= ?) GROUP BY day`;
    return this.db.all(sql, sinceMs, sinceMs);
  }

  batch(batch: string): BatchEntry[] {
    return this.db.all("SELECT * FROM batches WHERE batch = ? ORDER BY first_seq", batch);
  }

  /** The owner's last decision on each memory that they have ever pinned, or on this one. */
  pins(id?: string): Pin[] {
    return id ? this.db.all("SELECT * FROM pins WHERE id = ?", id) : this.db.all("SELECT * FROM pins");
  }

  /** The keyed hashes by which purged text is recognised. */
  blocklist(): string[] {
    return this.db.all<{ bar: string }>("SELECT bar FROM bars").map(({ bar }) => bar);
  }

  /** Whether any other agent has episodes that only it is given. */
  hasEpisodesOfOthers(agent: string): boolean {
    const own = "SELECT 1 FROM memories WHERE audience = 'agent' AND status = 'active' AND agent";
    return !!this.db.get(`${own} < :agent UNION ALL ${own} > :agent LIMIT 1`, { agent });
  }

  /** Whether a published file could stand in for any memory that the owner has not published themselves. */
  hasTeamCopies(): boolean {
    return !!this.db.get("SELECT 1 FROM memories WHERE shareable");
  }

  hasBlocklist(): boolean {
    return !!this.db.get("SELECT 1 FROM bars");
  }

  /** Where each row about a memory lies in the ledger, oldest first. */
  changes(doc: number): (Position & { seq: number; at_ms: number })[] {
    return this.db.all("SELECT seq, segment, offset, at_ms FROM changes WHERE doc = ? ORDER BY seq", doc);
  }

  close(): void {
    this.#db?.close();
    this.#db = undefined;
  }
}

/** The rows that `doctor` compares with the ledger, read without migrating. Undefined if the catalog is empty. */
export function readCatalogRows(db: Database): CatalogRows | undefined {
  const isMade = db.get("SELECT 1 FROM sqlite_master WHERE name = 'progress'");
  const from = isMade ? savedProgress(db) : undefined;
  if (!from) return undefined;
  return {
    from,
    files: db.all(`SELECT f.path, f.hash, f.live, m.id, m.status FROM files f
      LEFT JOIN memories m ON m.id = f.id AND m.path = f.path`),
    searchable: db.all("SELECT doc, path FROM memories WHERE status = 'active' AND restricted IS NOT 1"),
  };
}

interface CatalogRows {
  from: Progress;
  files: { path: string; hash: string; live: number; id: string | null; status: Status | null }[];
  searchable: { doc: number; path: string }[];
}
