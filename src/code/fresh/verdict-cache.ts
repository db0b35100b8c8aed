// A database of freshness verdicts and known moves, which spares hooks the parser and git.
import { existsSync } from "node:fs";
import { isCorruptDatabase, systemCode } from "../../model/errors.ts";
import { memoize } from "../../model/memoize.ts";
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
  version: 7,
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
    { name: "searches", columns: ["key TEXT PRIMARY KEY", "snapshot TEXT", "search TEXT"] },
    { name: "snapshots", columns: ["id TEXT PRIMARY KEY", "snapshot TEXT"] },
    { name: "sweeps", columns: ["tree TEXT PRIMARY KEY", "sweep TEXT"] },
    { name: "rewrites", columns: ["tree TEXT PRIMARY KEY", "count INTEGER"] },
  ],
};
const KEPT_ROWS = { verdicts: 200_000, searches: 200_000, snapshots: 1000, sweeps: 1000 };
const BUSY_WAIT_MS = 200;

/** A search for an anchor's code: the id of the snapshot that it was made in, and the path that it found. */
export interface Search {
  snapshot: string;
  found: string | null;
  /** Hashes of the other paths that the answer rests on: where git saw the file go, and rival places. */
  witnesses: string[];
  /** The anchor's commit was not in the clone. */
  lackedCommit: boolean;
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

export const shortHash = (text: string): string => sha256Hex(text).slice(0, 16);

const keys = new WeakMap<Anchor, string>();

/** A hash of the whole anchor, so that an anchor that changes gets a new key. */
export function anchorKey(anchor: Anchor): string {
  const key = keys.get(anchor) ?? shortHash(JSON.stringify(anchor));
  keys.set(anchor, key);
  return key;
}

const keyOf = (anchor: Anchor, path: string, state: PathState): string =>
  `${anchorKey(anchor)} ${state.kind === "file" ? state.hash : state.kind} ${path === anchor.path ? "" : shortHash(path)}`;

/**
 * A verdict on one file is kept by anchor and content, and holds on every branch. One that rests on other files too is
 * kept for its own work tree, which is named by its `top`. Losing them only costs time.
 */
export class VerdictCache {
  readonly #root: string;
  readonly #file: string;
  readonly #verdicts = new Map<string, string>();
  readonly #moves: [anchor: string, path: string][] = [];
  readonly #upgrades = new Map<string, string>();
  readonly #searches = new Map<string, Search>();
  readonly #snapshots = new Map<string, Snapshot>();
  readonly #sweeps = new Map<string, Sweep>();
  readonly #rewritten = new Set<string>();
  readonly #treeKey = memoize(shortHash);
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
    return this.#parsed("SELECT verdict AS json FROM verdicts WHERE key = ?", keyOf(anchor, path, state));
  }

  set(anchor: Anchor, path: string, state: PathState, verdict: Verdict): void {
    this.#verdicts.set(keyOf(anchor, path, state), JSON.stringify(verdict));
  }

  getInTree(top: string, anchor: Anchor, path: string, state: PathState): Verdict | undefined {
    const key = `${this.#treeKey(top)} ${keyOf(anchor, path, state)}`;
    return this.#parsed("SELECT verdict AS json FROM verdicts WHERE key = ?", key);
  }

  setInTree(top: string, anchor: Anchor, path: string, state: PathState, verdict: Verdict): void {
    this.#verdicts.set(`${this.#treeKey(top)} ${keyOf(anchor, path, state)}`, JSON.stringify(verdict));
    this.#rewritten.add(this.#treeKey(top));
  }

  /** Rises whenever anything but a sweep changes one of the work tree's own verdicts. */
  rewrites(top: string): number {
    const sql = "SELECT count FROM rewrites WHERE tree = ?";
    return this.#read((db) => db.get<{ count: number }>(sql, this.#treeKey(top)))?.count ?? 0;
  }

  /** The anchors that stand in for those that 0.1.0 found in a text. */
  upgraded(key: string): Anchor[] | undefined {
    const unsaved = this.#upgrades.get(key);
    return unsaved ? JSON.parse(unsaved) : this.#parsed("SELECT anchors AS json FROM upgrades WHERE key = ?", key);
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

  search(top: string, anchor: Anchor): Search | undefined {
    const key = `${this.#treeKey(top)} ${anchorKey(anchor)}`;
    return this.#searches.get(key) ?? this.#parsed("SELECT search AS json FROM searches WHERE key = ?", key);
  }

  noteSearch(top: string, anchor: Anchor, search: Search, snapshot: Snapshot): void {
    this.#searches.set(`${this.#treeKey(top)} ${anchorKey(anchor)}`, search);
    this.#snapshots.set(search.snapshot, snapshot);
  }

  snapshot(id: string): Snapshot | undefined {
    return this.#parsed("SELECT snapshot AS json FROM snapshots WHERE id = ?", id);
  }

  sweep(top: string): Sweep | undefined {
    return this.#parsed("SELECT sweep AS json FROM sweeps WHERE tree = ?", this.#treeKey(top));
  }

  noteSweep(top: string, sweep: Sweep): void {
    this.#sweeps.set(this.#treeKey(top), sweep);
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
        for (const [key, it] of this.#searches)
          db.run("REPLACE INTO searches VALUES (?, ?, ?)", key, it.snapshot, JSON.stringify(it));
        for (const [id, it] of this.#snapshots) db.run("REPLACE INTO snapshots VALUES (?, ?)", id, JSON.stringify(it));
        for (const [tree, it] of this.#sweeps) db.run("REPLACE INTO sweeps VALUES (?, ?)", tree, JSON.stringify(it));
        for (const tree of this.#rewritten) {
          if (this.#sweeps.has(tree)) continue;
          db.run("INSERT INTO rewrites VALUES (?, 1) ON CONFLICT DO UPDATE SET count = count + 1", tree);
        }
        if (this.#snapshots.size > 0) db.run("DELETE FROM snapshots WHERE id NOT IN (SELECT snapshot FROM searches)");
        for (const [table, rows] of Object.entries(KEPT_ROWS))
          db.run(`DELETE FROM ${table} WHERE rowid <= (SELECT max(rowid) FROM ${table}) - ?`, rows);
        return true;
      }),
    );
    // A sweep must not be saved later without the verdicts that it has passed.
    if (!isSaved) return;
    for (const rows of [...learnt, this.#rewritten]) rows.clear();
    this.#moves.length = 0;
  }

  close(): void {
    this.#db?.close();
    this.#db = undefined;
  }

  #parsed<Value>(sql: string, key: string): Value | undefined {
    return this.#read((db) => {
      const row = db.get<{ json: string }>(sql, key);
      return row && JSON.parse(row.json);
    });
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
      // SQLite does not notice damage inside a value.
      const isDamaged = error instanceof SyntaxError || isCorruptDatabase(error);
      if (!isDamaged && !systemCode(error)) throw error;
      if (isDamaged) {
        this.close();
        Database.removeIfAllowed(this.#file);
      }
      return undefined;
    }
  }
}
