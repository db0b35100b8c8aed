// The database in which a repository's code map and instruction files (its canon) are stored and searched.
import type { Canon } from "../../code/canon/read.ts";
import { isCorruptDatabase, isReadOnlyFailure, systemCode } from "../../model/errors.ts";
import { sha256Hex } from "../../platform/hash.ts";
import { Database } from "../../platform/sqlite/database.ts";
import type { Schema } from "../../platform/sqlite/migrate.ts";
import { openDatabase } from "../../platform/sqlite/open-database.ts";
import { termsOf } from "../index/terms.ts";
import { repoIndexFile } from "./stamp.ts";

export type RepoIndexKind = "map" | "canon";

const READ_WAIT_MS = 250;
const WRITE_WAIT_MS = 5000;

const SCHEMA: Schema = {
  name: "digest",
  version: 1,
  derived: true,
  tables: [
    { name: "units", columns: ["id TEXT PRIMARY KEY", "dir TEXT", "fingerprint TEXT", "built_from TEXT"] },
    {
      name: "lines",
      columns: [
        "line INTEGER PRIMARY KEY",
        "kind TEXT",
        "id TEXT",
        "source TEXT",
        "heading TEXT",
        "text TEXT",
        "triggers TEXT",
      ],
      indexes: { lines_by_id: "(id)", lines_by_kind: "(kind)", routes: "(line) WHERE triggers IS NOT NULL" },
    },
    { name: "statements", columns: ["statement TEXT", "file TEXT"], indexes: { statements_by_text: "(statement)" } },
    { name: "map_search", using: "fts5", columns: ["terms"], constraints: ["tokenize = 'ascii'"] },
    { name: "canon_search", using: "fts5", columns: ["terms"], constraints: ["tokenize = 'ascii'"] },
  ],
};

/** What is searched: a file's line in the map, or one passage of canon. */
export interface Line {
  kind: RepoIndexKind;
  id: string;
  /** The directory, or the file of instructions. */
  source: string;
  heading: string;
  text: string;
}

export interface BuiltUnit {
  id: string;
  dir: string;
  fingerprint: string;
  commit: string;
  lines: string[];
}

export const repoIndexId = (kind: RepoIndexKind, name: string): string => `${kind}-${sha256Hex(name).slice(0, 12)}`;

/** The code map and canon of one commit. It has no write-ahead log, so a read-only disk can serve it. */
export class RepoIndex {
  readonly #db: Database;

  private constructor(db: Database) {
    this.#db = db;
  }

  /** For the holder of the refresh lock. */
  static openForWriting(root: string): RepoIndex {
    const options = { journal: "rollback", synchronous: "NORMAL", waitMs: WRITE_WAIT_MS } as const;
    return new RepoIndex(openDatabase(repoIndexFile(root), SCHEMA, options));
  }

  static discard(root: string): void {
    Database.remove(repoIndexFile(root));
  }

  /**
   * Runs a query. Undefined if the index cannot be read now: memories are served without it. A corrupt one is removed.
   */
  static read<Result>(root: string, query: (index: RepoIndex) => Result): Result | undefined {
    let db: Database | undefined;
    try {
      db = Database.open(repoIndexFile(root), READ_WAIT_MS);
      return query(new RepoIndex(db));
    } catch (error) {
      if (!systemCode(error).startsWith("SQLITE_") && !isReadOnlyFailure(error)) throw error;
      // Windows cannot remove an open file.
      db?.close();
      // With the file gone, the next session starts a refresh.
      if (isUnusable(error)) Database.removeIfAllowed(repoIndexFile(root));
      return undefined;
    } finally {
      db?.close();
    }
  }

  /** How many directories it has. */
  size(): number {
    return this.#db.get<{ size: number }>("SELECT count(*) AS size FROM units")?.size ?? 0;
  }

  fingerprints(): Map<string, string> {
    const rows = this.#db.all<{ id: string; fingerprint: string }>("SELECT id, fingerprint FROM units");
    return new Map(rows.map(({ id, fingerprint }) => [id, fingerprint]));
  }

  /** Each unit is replaced whole. */
  replaceUnits(gone: string[], built: BuiltUnit[]): void {
    this.#db.transaction(() => {
      for (const id of [...gone, ...built.map((unit) => unit.id)]) {
        this.#db.run("DELETE FROM map_search WHERE rowid IN (SELECT line FROM lines WHERE id = ?)", id);
        this.#db.run("DELETE FROM lines WHERE id = ?", id);
        this.#db.run("DELETE FROM units WHERE id = ?", id);
      }
      for (const { id, dir, fingerprint, commit, lines } of built) {
        this.#db.run("INSERT INTO units VALUES (?, ?, ?, ?)", id, dir, fingerprint, commit);
        for (const text of lines) this.#add({ kind: "map", id, source: dir, heading: dir, text });
      }
    });
  }

  replaceCanon(files: Canon["files"]): void {
    this.#db.transaction(() => {
      this.#db.exec("DELETE FROM canon_search; DELETE FROM lines WHERE kind = 'canon'; DELETE FROM statements");
      for (const { path, passages } of files) {
        for (const { heading, text, statements, triggers } of passages) {
          const id = repoIndexId("canon", JSON.stringify([path, heading, text]));
          this.#add({ kind: "canon", id, source: path, heading, text }, triggers);
          for (const statement of statements) this.#db.run("INSERT INTO statements VALUES (?, ?)", statement, path);
        }
      }
    });
  }

  /** The directories at or under `dir`, in order. */
  units(dir: string): Pick<BuiltUnit, "dir" | "commit" | "lines">[] {
    const sql = `SELECT id, dir, built_from AS "commit" FROM units
      WHERE :dir IN ('.', dir) OR instr(dir, :dir || '/') = 1 ORDER BY dir != '.', replace(dir, '/', char(1))`;
    return this.#db.all<{ id: string; dir: string; commit: string }>(sql, { dir }).map(({ id, ...unit }) => {
      const rows = this.#db.all<{ text: string }>("SELECT text FROM lines WHERE id = ? ORDER BY line", id);
      return { ...unit, lines: rows.map(({ text }) => text) };
    });
  }

  /** The lines that best match any of `terms`, with their own terms. `sources` narrows them to some files. */
  search(kind: RepoIndexKind, terms: string[], limit: number, sources?: string[]): (Line & { terms: string })[] {
    const sql = `SELECT kind, id, source, heading, text, terms FROM ${kind}_search s CROSS JOIN lines ON line = s.rowid
      WHERE terms MATCH :match AND (:sources IS NULL OR source IN (SELECT value FROM json_each(:sources)))
      ORDER BY rank LIMIT :limit`;
    const match = terms.map((term) => `"${term}"`).join(" OR ");
    return match ? this.#db.all(sql, { match, limit, sources: sources ? JSON.stringify(sources) : null }) : [];
  }

  routes(): (Line & { triggers: string[] })[] {
    const sql = "SELECT kind, id, source, heading, text, triggers FROM lines WHERE triggers IS NOT NULL ORDER BY line";
    return this.#db
      .all<Line & { triggers: string }>(sql)
      .map((row) => ({ ...row, triggers: JSON.parse(row.triggers) }));
  }

  filesSaying(statement: string): string[] {
    const sql = "SELECT file FROM statements WHERE statement = ? ORDER BY rowid";
    return this.#db.all<{ file: string }>(sql, statement).map(({ file }) => file);
  }

  statements(): { statement: string; file: string }[] {
    return this.#db.all("SELECT statement, file FROM statements ORDER BY rowid");
  }

  /** A refresh rewrites only what has changed, so it would not otherwise meet damage in the rest. */
  isSound(): boolean {
    return this.#db.get<{ quick_check: string }>("PRAGMA quick_check(1)")?.quick_check === "ok";
  }

  close(): void {
    this.#db.close();
  }

  #add({ kind, id, source, heading, text }: Line, triggers?: string[]): void {
    const sql = "INSERT INTO lines (kind, id, source, heading, text, triggers) VALUES (?, ?, ?, ?, ?, ?)";
    const line = this.#db.insert(sql, kind, id, source, heading, text, triggers ? JSON.stringify(triggers) : null);
    const terms = termsOf([heading, text, ...(triggers ?? [])].join(" ")).join(" ");
    this.#db.run(`INSERT INTO ${kind}_search (rowid, terms) VALUES (?, ?)`, line, terms);
  }
}

/** A file that was emptied has no tables, which SQLite reports as a plain error. */
const isUnusable = (error: unknown): boolean =>
  isCorruptDatabase(error) || /^no such table/.test((error as Error).message);
