// A database of freshness verdicts and known moves, which spares hooks the parser and git.
import { existsSync } from "node:fs";
import { isCorruptDatabase, systemCode } from "../../model/errors.ts";
import type { Anchor } from "../../model/schemas/memory.ts";
import { sha256Hex } from "../../platform/hash.ts";
import { Database } from "../../platform/sqlite/database.ts";
import type { Schema } from "../../platform/sqlite/migrate.ts";
import { openDatabase } from "../../platform/sqlite/open-database.ts";
import { cacheFile, isCacheLinked } from "../../store/index.ts";
import type { Snapshot } from "../tree/snapshot.ts";
import type { PathState } from "../tree/tree.ts";
import { fileVersion } from "../tree/watched-tree.ts";
import type { Verdict } from "./verdict.ts";

/** Raise the version when the same anchor and content would get another verdict. */
const SCHEMA: Schema = {
  name: "verdicts",
  version: 6,
  derived: true,
  tables: [
    { name: "verdicts", columns: ["key TEXT PRIMARY KEY", "verdict TEXT"] },
    { name: "upgrades", columns: ["key TEXT PRIMARY KEY", "anchors TEXT"] },
    {
      name: "moves",
      columns: ["anchor TEXT", "path TEXT"],
      constraints: ["PRIMARY KEY (anchor, path)"],
      indexes: { moves_by_path: "(path)" },
    },
    { name: "searches", columns: ["anchor TEXT PRIMARY KEY", "snapshot TEXT", "found TEXT"] },
    { name: "snapshots", columns: ["id TEXT PRIMARY KEY", "snapshot TEXT"] },
    { name: "sweeps", columns: ["tree TEXT PRIMARY KEY", "sweep TEXT"] },
  ],
};
const KEPT_ROWS = { verdicts: 200_000, searches: 200_000, snapshots: 1000, sweeps: 1000 };
const BUSY_WAIT_MS = 200;

/** A search for an anchor's code: the id of the snapshot that it was made in, and the path that it found. */
export interface Search {
  snapshot: string;
  found: string | null;
}

/** Some of the anchored memories, by when they were added to the catalog. */
export interface Stretch {
  after: number;
  upTo: number;
  /** A refresh ended while it was judging these. */
  wasKilled?: boolean;
}

/** How far the memories have been judged against one work tree. */
export interface Sweep {
  mark: string;
  /** When the newest memory that it knows was added. */
  last: number;
  left: Stretch[];
  /** The anchored files whose changes no snapshot shows. */
  watched: Snapshot["files"];
}

const keys = new WeakMap<Anchor, string>();

/** A hash of the whole anchor, so that an anchor that changes gets a new key. */
export function anchorKey(anchor: Anchor): string {
  const key = keys.get(anchor) ?? sha256Hex(JSON.stringify(anchor)).slice(0, 16);
  keys.set(anchor, key);
  return key;
}

const keyOf = (anchor: Anchor, path: string, state: PathState): string =>
  `${anchorKey(anchor)} ${state.kind === "file" ? state.hash : state.kind} ${path === anchor.path ? "" : path}`;

/** Verdicts are kept by anchor and content, so those with no stamp hold on every branch. Losing them only costs time. */
export class VerdictCache {
  readonly #root: string;
  readonly #file: string;
  readonly #verdicts = new Map<string, string>();
  readonly #moves: [anchor: string, path: string][] = [];
  readonly #upgrades = new Map<string, string>();
  readonly #searches = new Map<string, Search>();
  readonly #snapshots = new Map<string, Snapshot>();
  readonly #sweeps = new Map<string, Sweep>();
  #db: Database | undefined;

  constructor(storeRoot: string) {
    this.#file = cacheFile(storeRoot, "verdicts.sqlite");
    this.#root = storeRoot;
  }

  /** Changes whenever another process has saved something. */
  get version(): string | undefined {
    return fileVersion(this.#file);
  }

  get(anchor: Anchor, path: string, state: PathState): Verdict | undefined {
    const sql = "SELECT verdict FROM verdicts WHERE key = ?";
    const saved = this.#read((db) => db.get<{ verdict: string }>(sql, keyOf(anchor, path, state)));
    return saved && JSON.parse(saved.verdict);
  }

  set(anchor: Anchor, path: string, state: PathState, verdict: Verdict): void {
    this.#verdicts.set(keyOf(anchor, path, state), JSON.stringify(verdict));
  }

  /** The anchors that stand in for those that 0.1.0 found in a text. */
  upgraded(key: string): Anchor[] | undefined {
    const sql = "SELECT anchors FROM upgrades WHERE key = ?";
    const saved = this.#upgrades.get(key) ?? this.#read((db) => db.get<{ anchors: string }>(sql, key))?.anchors;
    return saved && JSON.parse(saved);
  }

  noteUpgrade(key: string, anchors: Anchor[]): void {
    this.#upgrades.set(key, JSON.stringify(anchors));
  }

  /** Where the anchor's code has been found before, on any branch. */
  destinations(anchor: Anchor): string[] {
    const rows = this.#read((db) =>
      db.all<{ path: string }>("SELECT path FROM moves WHERE anchor = ?", anchorKey(anchor)),
    );
    return rows?.map(({ path }) => path) ?? [];
  }

  /** The keys of the anchors whose code has been found to have moved to one of `paths`, or to a path in the range. */
  movedInto(paths: string[], range: [after: string, before: string]): string[] {
    const sql = "SELECT anchor FROM moves WHERE path IN (SELECT value FROM json_each(?)) OR (path > ? AND path < ?)";
    const rows = this.#read((db) => db.all<{ anchor: string }>(sql, JSON.stringify(paths), ...range));
    return rows?.map(({ anchor }) => anchor) ?? [];
  }

  noteMove(anchor: Anchor, path: string): void {
    this.#moves.push([anchorKey(anchor), path]);
  }

  search(anchor: Anchor): Search | undefined {
    const [sql, key] = ["SELECT snapshot, found FROM searches WHERE anchor = ?", anchorKey(anchor)];
    return this.#searches.get(key) ?? this.#read((db) => db.get<Search>(sql, key));
  }

  noteSearch(anchor: Anchor, search: Search, snapshot: Snapshot): void {
    this.#searches.set(anchorKey(anchor), search);
    this.#snapshots.set(search.snapshot, snapshot);
  }

  snapshot(id: string): Snapshot | undefined {
    const saved = this.#read((db) => db.get<{ snapshot: string }>("SELECT snapshot FROM snapshots WHERE id = ?", id));
    return saved && JSON.parse(saved.snapshot);
  }

  sweep(top: string): Sweep | undefined {
    const saved = this.#read((db) =>
      db.get<{ sweep: string }>("SELECT sweep FROM sweeps WHERE tree = ?", sha256Hex(top)),
    );
    return saved && JSON.parse(saved.sweep);
  }

  noteSweep(top: string, sweep: Sweep): void {
    this.#sweeps.set(sha256Hex(top), sweep);
  }

  /** Writes what has been learnt, in one transaction. */
  save(): void {
    const learnt = [this.#verdicts, this.#upgrades, this.#searches, this.#snapshots, this.#sweeps];
    if (this.#moves.length === 0 && learnt.every(({ size }) => size === 0)) return;
    const isSaved = this.#attempt((db) =>
      db.transaction(() => {
        for (const row of this.#verdicts) db.run("REPLACE INTO verdicts VALUES (?, ?)", ...row);
        for (const row of this.#moves) db.run("INSERT OR IGNORE INTO moves VALUES (?, ?)", ...row);
        for (const row of this.#upgrades) db.run("REPLACE INTO upgrades VALUES (?, ?)", ...row);
        for (const [key, { snapshot, found }] of this.#searches)
          db.run("REPLACE INTO searches VALUES (?, ?, ?)", key, snapshot, found);
        for (const [id, it] of this.#snapshots) db.run("REPLACE INTO snapshots VALUES (?, ?)", id, JSON.stringify(it));
        for (const [tree, it] of this.#sweeps) db.run("REPLACE INTO sweeps VALUES (?, ?)", tree, JSON.stringify(it));
        for (const [table, rows] of Object.entries(KEPT_ROWS))
          db.run(`DELETE FROM ${table} WHERE rowid <= (SELECT max(rowid) FROM ${table}) - ?`, rows);
        return true;
      }),
    );
    // A sweep must not be saved later without the verdicts that it has passed.
    if (!isSaved) return;
    for (const rows of learnt) rows.clear();
    this.#moves.length = 0;
  }

  close(): void {
    this.#db?.close();
    this.#db = undefined;
  }

  #read<Result>(query: (db: Database) => Result): Result | undefined {
    return this.#db || existsSync(this.#file) ? this.#attempt(query) : undefined;
  }

  #attempt<Result>(work: (db: Database) => Result): Result | undefined {
    try {
      if (!this.#db) {
        if (isCacheLinked(this.#root)) return undefined;
        this.#db = openDatabase(this.#file, SCHEMA, { journal: "rollback", synchronous: "FULL", waitMs: BUSY_WAIT_MS });
      }
      return work(this.#db);
    } catch (error) {
      if (!systemCode(error)) throw error;
      if (isCorruptDatabase(error)) {
        this.close();
        Database.remove(this.#file);
      }
      return undefined;
    }
  }
}
