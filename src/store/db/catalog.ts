import { CURRENT_SEGMENT } from "../../ledger/segments.ts";
import { EMPTY_TIP, type Tip } from "../../ledger/tip.ts";
import type { Position } from "../../ledger/walk.ts";
import { isCorruptDatabase } from "../../model/errors.ts";
import type { Memory } from "../../model/schemas/memory.ts";
import type { Kind, Status } from "../../model/vocabulary.ts";
import { type Scope, scopeCondition } from "../memories/scope.ts";
import { REVIEWS } from "../quarantine/quarantine.ts";
import { TRANSCRIPTS } from "../transcripts/entries.ts";
import { inodeOf } from "../write/files.ts";
import { cacheFile, isCacheLinked } from "../write/path-checks.ts";
import { isUnwritable } from "../write/unwritable.ts";
import { DREAM_TABLES } from "./dream-rows.ts";
import { checkVersion, emptyDerived, migrate, type Schema, type Table } from "./migrate.ts";
import { Database } from "./sqlite.ts";

/** Raised when the same rows would give other derived data, as after a change to how text is split into terms. */
const VERSION = 1;

export const USERS_OWN_RULE = "status = 'active' AND kind = 'preference' AND origin IN ('owner', 'captured')";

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
      "restricted INTEGER",
      "purged INTEGER NOT NULL DEFAULT 0",
    ],
    indexes: {
      memories_by_id: "(id)",
      memories_by_key: "(key) WHERE key IS NOT NULL",
      memories_by_text: "(text_hash)",
      memories_by_session: "(session) WHERE session IS NOT NULL",
      memories_by_kind: "(kind, created_ms) WHERE status = 'active'",
      memories_by_time: "(created_ms)",
      memories_restricted: "(restricted) WHERE restricted",
      memories_waiting: "(status) WHERE status = 'candidate'",
      memories_own_rules: `(kind, status, created_ms) WHERE ${USERS_OWN_RULE}`,
    },
  },
  {
    name: "changes",
    columns: ["doc INTEGER", "seq INTEGER", "segment TEXT", "offset INTEGER", "at_ms INTEGER"],
    constraints: ["PRIMARY KEY (doc, seq)"],
    withoutRowid: true,
  },
  { name: "bars", columns: ["bar TEXT PRIMARY KEY"], withoutRowid: true },
  REVIEWS,
  TRANSCRIPTS,
  ...DREAM_TABLES,
];

/** Derived data that a higher layer keeps in step with the active memories, in the catalog's own transactions. */
export interface IndexUpdater {
  tables: Table[];
  begin(db: Database): {
    add(doc: number, memory: Memory): void;
    remove(doc: number): void;
    finish(): void;
  };
}

/** What the ledger last said about a path. */
export interface FileEntry extends Position {
  path: string;
  hash: string;
  seq: number;
  live: 0 | 1;
  /** A later row by another writer that touched it. */
  foreign_seq: number | null;
  /** The memory that it holds, if it holds one. */
  id: string | null;
  /** The outside change that holds it in quarantine. */
  change_id: string | null;
}

export interface MemoryEntry extends FileEntry {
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
}

export interface Progress {
  tip: Tip;
  position: Position;
}

const START: Progress = { tip: EMPTY_TIP, position: { segment: CURRENT_SEGMENT, offset: 0 } };

const PAGE = 1000;

const SELECT_MEMORY = `SELECT f.*, m.doc, m.key, m.text_hash, m.kind, m.status, m.session, m.created_ms, m.purged
  FROM memories m CROSS JOIN files f ON f.path = m.path`;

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
      return this.#prepare(
        this.#inMemory ? Database.copyInMemory(this.#file) : Database.open(this.#file, this.#busyWaitMs),
      );
    } catch (error) {
      if (isUnwritable(error) && !this.#inMemory) {
        this.#inMemory = true;
        return this.#connect();
      }
      if (!isCorruptDatabase(error)) throw error;
      return this.#startAfresh();
    }
  }

  #prepare(db: Database): Database {
    try {
      checkVersion(db, this.#schema);
      if (!this.#inMemory) db.useWal();
      migrate(db, this.#schema, this.#inMemory ? () => {} : this.#log);
      this.#inode = inodeOf(this.#file);
      return db;
    } catch (error) {
      db.close();
      throw error;
    }
  }

  #startAfresh(): Database {
    if (this.#inMemory) return this.#prepare(Database.copyInMemory());
    this.#log("The index was unreadable, and is being rebuilt from the ledger.");
    try {
      Database.remove(this.#file);
    } catch (error) {
      if (!isUnwritable(error)) throw error;
      this.#inMemory = true;
      return this.#startAfresh();
    }
    return this.#prepare(Database.open(this.#file, this.#busyWaitMs));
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
    const saved = this.db.get<{ reached: string }>("SELECT reached FROM progress");
    return saved ? JSON.parse(saved.reached) : START;
  }

  file(path: string): FileEntry | undefined {
    return this.db.get("SELECT * FROM files WHERE path = ?", path);
  }

  /** The memories in scope for which `condition` holds. It may end in ORDER BY or LIMIT. */
  memories(scope: Scope, condition: string, ...values: unknown[]): MemoryEntry[] {
    const inScope = scopeCondition(scope);
    return this.db.all(`${SELECT_MEMORY} WHERE ${inScope.sql} AND ${condition}`, ...inScope.values, ...values);
  }

  /** Whichever agent's it is, and whatever its status. */
  memoryById(id: string): MemoryEntry | undefined {
    return this.memories({ isolated: false }, "m.id = ?", id)[0];
  }

  /** Like `memories`, in the order of their creation, for more than should be in memory at once. */
  *pagesOfMemories(scope: Scope, condition: string): Generator<MemoryEntry[]> {
    const after = (doc = 0): MemoryEntry[] =>
      this.memories(scope, `${condition} AND m.doc > ? ORDER BY m.doc LIMIT ${PAGE}`, doc);
    for (let page = after(); page.length > 0; page = after(page.at(-1)?.doc)) yield page;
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
