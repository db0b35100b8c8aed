// The database of which files of one commit have which words. A file's words are stored once for its git blob.
import { existsSync } from "node:fs";
import { isCorruptDatabase, systemCode } from "../../model/errors.ts";
import type { Settings } from "../../model/settings.ts";
import { sha256Hex } from "../../platform/hash.ts";
import { Database } from "../../platform/sqlite/database.ts";
import type { Schema } from "../../platform/sqlite/migrate.ts";
import { openDatabase } from "../../platform/sqlite/open-database.ts";
import { cacheFile, isCacheLinked } from "../../store/index.ts";
import { RANKS } from "../claims/word-search.ts";

/** Raise the version when the same commit would give other terms, ranks or manifests. */
const SCHEMA: Schema = {
  name: "words",
  version: 3,
  derived: true,
  tables: [
    { name: "blobs", columns: ["id INTEGER PRIMARY KEY", "key TEXT"], indexes: { blobs_by_key: "(key)" } },
    {
      name: "terms",
      using: "fts5",
      columns: ["hashes"],
      constraints: ["tokenize = 'ascii'", "detail = none", "content = ''", "contentless_delete = 1"],
    },
    {
      name: "paths",
      columns: ["path TEXT PRIMARY KEY", "sha TEXT", "blob INTEGER"],
      withoutRowid: true,
      indexes: { paths_by_blob: "(blob)" },
    },
    { name: "base", columns: ["name TEXT PRIMARY KEY", "value BLOB", "checksum TEXT"] },
  ],
};

const WAIT_MS = { read: 250, write: 5000 };
/** A blob's id starts with its file's rank, so that a search can stop early in each rank. */
const IDS_IN_RANK = 2 ** 40;
const RANGES = Array.from({ length: RANKS }, (_, rank): [bigint, bigint] => [
  BigInt(rank * IDS_IN_RANK),
  BigInt((rank + 1) * IDS_IN_RANK),
]);
/** Blobs that the commit lacks are kept up to this many, for a switch back to their branch. */
const SPARE_BLOBS = 20_000;

/** The commit that the index describes. */
export interface Base {
  commit: string;
  /** The owner's redaction patterns, as a hash. */
  recipe: string;
  size: number;
  manifests: string[];
  /** The files that are left out and must be read at each search, by their positions in the commit's listing. */
  leftOut: number[];
}

export interface IndexedFile {
  path: string;
  sha: string;
  /** Null for a file whose words do not count, such as a document or an image. */
  blob: number | null;
}

export const recipeOf = ({ redact }: Settings): string => sha256Hex(JSON.stringify(redact));

const indexFile = (root: string): string => cacheFile(root, "words.sqlite");

export class WordIndex {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** For the holder of the refresh lock. */
  static openForWriting(root: string): WordIndex {
    const options = { journal: "rollback", synchronous: "NORMAL", waitMs: WAIT_MS.write, secureDelete: true } as const;
    return new WordIndex(openDatabase(indexFile(root), SCHEMA, options));
  }

  static discard(root: string): void {
    Database.remove(indexFile(root));
  }

  /** Undefined until a commit has been indexed whole. */
  base(): Base | undefined {
    const saved = this.#value("base");
    return saved ? JSON.parse(saved) : undefined;
  }

  /** The base's commit alone, which is read sooner. */
  commit(): string | undefined {
    return this.#value("commit");
  }

  /** The commit's paths, each between two NULs. One string is read and searched many times sooner than a table. */
  listing(): string {
    return this.#value("listing") ?? "";
  }

  /** The files that have all of the terms: up to `most` of each rank, the best rank first. */
  filesWith(terms: string[], most: number): string[] {
    const sql = `SELECT path FROM terms CROSS JOIN paths ON blob = terms.rowid
      WHERE terms MATCH ? AND terms.rowid > ? AND terms.rowid < ? LIMIT ?`;
    const match = terms.map((term) => `"${term}"`).join(" ");
    const limit = most === Infinity ? -1 : most;
    return RANGES.flatMap((ids) => this.#db.all<{ path: string }>(sql, match, ...ids, limit)).map(({ path }) => path);
  }

  files(): Map<string, IndexedFile> {
    return new Map(this.#db.all<IndexedFile>("SELECT path, sha, blob FROM paths").map((file) => [file.path, file]));
  }

  blobOf(key: string): number | undefined {
    return this.#db.get<{ id: number }>("SELECT id FROM blobs WHERE key = ?", key)?.id;
  }

  addBlobs(blobs: { key: string; rank: number; terms: string[] }[]): void {
    this.#db.transaction(() => {
      const lastIds = RANGES.map(
        (range) =>
          this.#db.get<{ id: number }>("SELECT max(id) AS id FROM blobs WHERE id > ? AND id < ?", ...range)?.id ??
          range[0],
      ).map(BigInt);
      for (const { key, rank, terms } of blobs) {
        const id = (lastIds[rank] ?? 0n) + 1n;
        lastIds[rank] = id;
        this.#db.run("INSERT INTO blobs VALUES (?, ?)", id, key);
        this.#db.run("INSERT INTO terms (rowid, hashes) VALUES (?, ?)", id, terms.join(" "));
      }
    });
  }

  /** Moves the index to another commit, whose blobs it must already have. */
  moveTo(base: Base, paths: string[], changed: IndexedFile[], gone: string[]): void {
    this.#db.transaction(() => {
      for (const path of gone) this.#db.run("DELETE FROM paths WHERE path = ?", path);
      for (const { path, sha, blob } of changed) this.#db.run("REPLACE INTO paths VALUES (?, ?, ?)", path, sha, blob);
      const values = { base: JSON.stringify(base), listing: `\0${paths.join("\0")}\0`, commit: base.commit };
      for (const [name, text] of Object.entries(values))
        this.#db.run("REPLACE INTO base VALUES (?, ?, ?)", name, Buffer.from(text), sha256Hex(text));
      const spare = `SELECT id FROM blobs WHERE NOT EXISTS (SELECT 1 FROM paths WHERE blob = id)
        ORDER BY id % ${IDS_IN_RANK} DESC LIMIT -1 OFFSET ${SPARE_BLOBS}`;
      for (const { id } of this.#db.all<{ id: number }>(spare)) {
        this.#db.run("DELETE FROM terms WHERE rowid = ?", BigInt(id));
        this.#db.run("DELETE FROM blobs WHERE id = ?", id);
      }
    });
  }

  close(): void {
    this.#db.close();
  }

  /** SQLite does not notice damage inside a value, so each has a checksum. */
  #value(name: string): string | undefined {
    const row = this.#db.get<{ value: Buffer; checksum: string }>(
      "SELECT value, checksum FROM base WHERE name = ?",
      name,
    );
    if (!row || sha256Hex(row.value) === row.checksum) return row?.value.toString();
    throw Object.assign(new Error("The word index is damaged."), { code: "SQLITE_CORRUPT" });
  }
}

/** Opens the index when it is first needed, and holds no lock between two queries. */
export class WordIndexReader {
  readonly #root: string;
  #db: Database | undefined;

  constructor(root: string) {
    this.#root = root;
  }

  /** Undefined if the index cannot be read now. A damaged one is removed, so that a refresh rebuilds it. */
  read<Result>(query: (index: WordIndex) => Result): Result | undefined {
    if (!this.#db && (!existsSync(indexFile(this.#root)) || isCacheLinked(this.#root))) return undefined;
    try {
      this.#db ??= Database.open(indexFile(this.#root), WAIT_MS.read);
      // One transaction, because a refresh may move the index to another commit meanwhile.
      this.#db.run("BEGIN");
      const version = this.#db.get<{ user_version: number }>("PRAGMA user_version")?.user_version;
      const result = version === SCHEMA.version ? query(new WordIndex(this.#db)) : undefined;
      this.#db.run("COMMIT");
      return result;
    } catch (error) {
      this.close();
      if (!systemCode(error)) throw error;
      if (isCorruptDatabase(error)) Database.removeIfAllowed(indexFile(this.#root));
      return undefined;
    }
  }

  close(): void {
    this.#db?.close();
    this.#db = undefined;
  }
}
