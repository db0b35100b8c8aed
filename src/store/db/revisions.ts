// The database that keeps the bytes of every revision of every file, which the ledger names only by hash.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { isCorruptDatabase, isReadOnlyFailure, KedgeError, systemCode } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import { sha256Hex } from "../../platform/hash.ts";
import { closeWhenIdle } from "../../platform/os/held-files.ts";
import { Database } from "../../platform/sqlite/database.ts";
import { checkVersion, type Schema } from "../../platform/sqlite/migrate.ts";
import { openDatabase } from "../../platform/sqlite/open-database.ts";
import { inodeOf } from "../write/store-files.ts";

const SCHEMA: Schema = {
  name: "revisions",
  version: 1,
  tables: [
    {
      name: "revisions",
      columns: ["hash TEXT PRIMARY KEY", "seq INTEGER NOT NULL DEFAULT 0", "content BLOB NOT NULL DEFAULT x''"],
    },
  ],
};

export const REVISIONS_FILE = "audit/revisions.sqlite";

interface Revision {
  hash: string;
  seq: number;
  content: Buffer;
}

// The lowest seq stays, so that dropping a later commit never takes what an earlier row needs.
const SAVE = `INSERT INTO revisions (hash, seq, content) VALUES (?, ?, ?)
  ON CONFLICT DO UPDATE SET content = excluded.content, seq = min(seq, excluded.seq)`;

/** Revisions that are damaged or read-only stop writes and nothing else, since the files can still be read. */
function ifUsable<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    if (systemCode(error) === "STORE_DAMAGED" || isReadOnlyFailure(error)) return undefined;
    throw error;
  }
}

/** Every revision of every file, by its hash. Unlike the catalog, it cannot be rebuilt. */
export class Revisions {
  readonly #file: string;
  readonly #log: (message: string) => void;
  readonly #busyWaitMs: number;
  #db: Database | undefined;
  #inode: number | undefined;
  #isAtRest = false;

  constructor(root: string, log: (message: string) => void, busyWaitMs: number) {
    this.#file = join(root, REVISIONS_FILE);
    this.#log = log;
    this.#busyWaitMs = busyWaitMs;
  }

  /** Reports corruption as damage to this file, or the engine would take it for a corrupt index. */
  #namingDamage<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (cause) {
      if (!isCorruptDatabase(cause)) throw cause;
      this.close();
      const remedy = "Restore it from a backup, or move it away: current memories survive in their files.";
      throw new KedgeError("STORE_DAMAGED", `${this.#file} is damaged.`, remedy, { cause });
    }
  }

  #use<Result>(work: (db: Database) => Result): Result {
    return this.#namingDamage(() => {
      // A long-lived process must notice that the file was deleted or restored under it.
      if (this.#db && !this.#isAtRest && inodeOf(this.#file) !== this.#inode) this.close();
      if (!this.#db) {
        this.#db = openDatabase(this.#file, SCHEMA, {
          // A WAL's side files change even for readers, which other tools take for a store being altered.
          journal: "rollback",
          // EXTRA also syncs the journal's deletion, which is the commit: with FULL a power cut can roll it back.
          synchronous: "EXTRA",
          secureDelete: true,
          waitMs: this.#busyWaitMs,
          log: this.#log,
        });
        this.#inode = inodeOf(this.#file);
        closeWhenIdle(() => this.close());
      }
      return work(this.#db);
    });
  }

  /** Refuses a file from a newer Kedge, and changes nothing. */
  checkVersion(): void {
    if (!existsSync(this.#file)) return;
    const check = (): void => {
      const db = Database.open(this.#file, this.#busyWaitMs);
      try {
        checkVersion(db, SCHEMA);
      } finally {
        db.close();
      }
    };
    ifUsable(() => this.#namingDamage(check));
  }

  migrate(): void {
    ifUsable(() => this.#use(() => {}));
  }

  /** Undefined unless the bytes are there and still have this hash. */
  read(hash: string): Buffer | undefined {
    if (!this.#isAtRest && !existsSync(this.#file)) return undefined;
    const select = (db: Database) => db.get<Revision>("SELECT content FROM revisions WHERE hash = ?", hash);
    const content = ifUsable(() => this.#use(select))?.content;
    return content instanceof Buffer && sha256Hex(content) === hash ? content : undefined;
  }

  /** Runs many reads while nothing can write, with one check of the file and one lock on it. */
  atRest<Result>(work: () => Result): Result {
    const begin = (db: Database): Database => {
      db.exec("BEGIN");
      return db;
    };
    const db = existsSync(this.#file) ? ifUsable(() => this.#use(begin)) : undefined;
    this.#isAtRest = db !== undefined;
    try {
      return work();
    } finally {
      this.#isAtRest = false;
      if (db && db === this.#db) db.exec("ROLLBACK");
    }
  }

  save(revisions: Revision[]): void {
    if (revisions.length === 0) return;
    this.#use((db) =>
      db.transaction(() => {
        for (const { hash, seq, content } of revisions) db.run(SAVE, hash, seq, content);
      }),
    );
  }

  each(visit: (content: Buffer) => void): void {
    if (!existsSync(this.#file)) return;
    this.#use((db) => {
      for (const { content } of db.iterate<Revision>("SELECT content FROM revisions")) visit(content);
    });
  }

  /** Removes these revisions for good, free pages included. */
  erase(hashes: string[]): void {
    this.#use((db) => {
      db.run("DELETE FROM revisions WHERE hash IN (SELECT value FROM json_each(?))", JSON.stringify(hashes));
      db.compact();
    });
  }

  /** Removes what a commit saved before it failed, which no row explains and no purge would find. */
  dropFrom(seq: number): void {
    ifUsable(() => this.#use((db) => db.run("DELETE FROM revisions WHERE seq >= ?", seq)));
  }

  close(): void {
    this.#db?.close();
    this.#db = undefined;
  }
}

/** Every revision that can be read, for a check that must neither migrate nor write. */
export function* readSavedRevisions(root: string): Generator<Omit<Revision, "seq">> {
  // Writers wait for a reader of this database, so it is read a little at a time.
  const sql = "SELECT rowid AS row, hash, content FROM revisions WHERE rowid > ? ORDER BY rowid LIMIT 500";
  const db = Database.openReadOnly(join(root, REVISIONS_FILE), LIMITS.lockWaitMs);
  try {
    for (let after: number | undefined = 0; after !== undefined; ) {
      const batch: (Revision & { row: number })[] = db.all(sql, after);
      yield* batch;
      after = batch.at(-1)?.row;
    }
  } catch (error) {
    // Without its revisions, a memory is still read from its file.
    if (!systemCode(error).startsWith("SQLITE_")) throw error;
  } finally {
    db.close();
  }
}
