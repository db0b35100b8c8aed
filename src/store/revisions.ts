import { existsSync } from "node:fs";
import { join } from "node:path";
import { sha256Hex } from "../ledger/hash.ts";
import { isCorruptDatabase, KedgeError } from "../model/errors.ts";
import { checkVersion, migrate, type Schema } from "./migrate.ts";
import { Database } from "./sqlite.ts";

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

export interface Revision {
  hash: string;
  seq: number;
  content: Buffer;
}

/** The truth about content: every revision of every file, by its hash. */
export class Revisions {
  readonly #file: string;
  readonly #log: (message: string) => void;
  readonly #busyWaitMs: number;
  #db: Database | undefined;
  #migrated = false;

  constructor(root: string, log: (message: string) => void, busyWaitMs: number) {
    this.#file = join(root, "audit", "revisions.sqlite");
    this.#log = log;
    this.#busyWaitMs = busyWaitMs;
  }

  #connect(): Database {
    this.#db ??= Database.open(this.#file, this.#busyWaitMs);
    return this.#db;
  }

  #ready(): Database {
    const db = this.#connect();
    if (this.#migrated) return db;
    try {
      // Not WAL: its side files change even for readers, which other tools take for a store being altered.
      db.exec("PRAGMA synchronous = FULL; PRAGMA secure_delete = ON");
      migrate(db, SCHEMA, this.#log);
    } catch (cause) {
      if (!isCorruptDatabase(cause)) throw cause;
      const remedy = "Restore it from a backup, or move it away: current memories survive in their files.";
      throw new KedgeError("STORE_DAMAGED", `${this.#file} is damaged.`, remedy, { cause });
    }
    this.#migrated = true;
    return db;
  }

  checkVersion(): void {
    if (existsSync(this.#file)) checkVersion(this.#connect(), SCHEMA);
  }

  migrate(): void {
    this.#ready();
  }

  /** Undefined unless the bytes are there and still have this hash. */
  read(hash: string): Buffer | undefined {
    if (!existsSync(this.#file)) return undefined;
    const content = this.#ready().get<Revision>("SELECT content FROM revisions WHERE hash = ?", hash)?.content;
    return content && sha256Hex(content) === hash ? content : undefined;
  }

  save(revisions: Revision[]): void {
    if (revisions.length === 0) return;
    const db = this.#ready();
    db.transaction(() => {
      for (const { hash, seq, content } of revisions) {
        db.run(
          "INSERT INTO revisions (hash, seq, content) VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET content = excluded.content",
          hash,
          seq,
          content,
        );
      }
    });
  }

  /** Removes what a commit saved before it failed, which no row explains and no purge would find. */
  dropFrom(seq: number): void {
    this.#ready().run("DELETE FROM revisions WHERE seq >= ?", seq);
  }

  close(): void {
    this.#db?.close();
    this.#db = undefined;
    this.#migrated = false;
  }
}
