// What the ledger last said about each path in the store.
import type { Position } from "../../ledger/walk.ts";
import type { Database } from "../../platform/sqlite/database.ts";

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

const KNOWN_FIELDS = ["path", "hash", "live", "id", "foreign_seq", "change_id"] as const;

/** Enough of an entry to compare a file on disk with. */
export type KnownFile = Pick<FileEntry, (typeof KNOWN_FIELDS)[number]>;

/** An entry, with the row that purged its memory, if one did. */
type StoredFile = FileEntry & { purged: number | null };

/** The catalog's queries about files. */
export class FileRows {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  at(path: string): FileEntry | undefined {
    return this.#db.get("SELECT * FROM files WHERE path = ?", path);
  }

  /** Every path that the ledger knows, read a page at a time. */
  *all(): Generator<StoredFile> {
    const sql = `SELECT f.*, (SELECT purged FROM memories WHERE id = f.id AND published IS NULL) AS purged FROM files f
      WHERE path > ? ORDER BY path LIMIT 5000`;
    const after = (path = ""): StoredFile[] => this.#db.all(sql, path);
    for (let page = after(); page.length > 0; page = after(page.at(-1)?.path)) yield* page;
  }

  /** The first `limit` paths that come after `after`, and lie from `from` to just before `to`. */
  range({ after, from, to }: { after: string; from: string; to: string }, limit: number): KnownFile[] {
    const [above, start] = after >= from ? [">", after] : [">=", from];
    // One JSON text is read faster than the driver makes an object of each row.
    const fields = KNOWN_FIELDS.map((name) => `'${name}', ${name}`).join(", ");
    const sql = `SELECT json_group_array(json_object(${fields})) AS files
      FROM (SELECT * FROM files WHERE path ${above} ? AND path < ? ORDER BY path LIMIT ?)`;
    return JSON.parse(this.#db.get<{ files: string }>(sql, start, to, limit)?.files ?? "[]");
  }

  /** A page of the files that rows up to `seq` wrote, which hold no memory and are not in quarantine. */
  withoutMemory(seq: number, after: string, limit: number): FileEntry[] {
    const sql =
      "SELECT * FROM files WHERE path > ? AND id IS NULL AND seq <= ? AND change_id IS NULL ORDER BY path LIMIT ?";
    return this.#db.all(sql, after, seq, limit);
  }

  /** Those of `hashes` that some path last held. */
  hashesAmong(hashes: string[]): string[] {
    const sql = "SELECT hash FROM files WHERE hash IN (SELECT value FROM json_each(?))";
    return this.#db.all<{ hash: string }>(sql, JSON.stringify(hashes)).map(({ hash }) => hash);
  }
}
