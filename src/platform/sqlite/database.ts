// A connection to one SQLite database. Rows are plain objects, and failures carry SQLite's own codes.

import { existsSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { isHeldFile, isReadOnlyFailure, KedgeError, systemCode } from "../../model/errors.ts";
import { PRIVATE_FOLDER, withFile } from "../durable.ts";
import { removeFile, sleep } from "../os/held-files.ts";
import { type Connection, connect, type Statement } from "./driver.ts";
import { needsRewriting, Query, rewrite } from "./query.ts";
import { lacksResultCode, withSqliteCode } from "./result-codes.ts";

const TRANSACTION = { begin: "BEGIN IMMEDIATE", commit: "COMMIT", undo: "ROLLBACK" };
const NESTED = { begin: "SAVEPOINT nested", commit: "RELEASE nested", undo: "ROLLBACK TO nested; RELEASE nested" };

/** Statements are prepared once and kept. Values are given in order, or by name in one object. */
export class Database {
  readonly #file: string;
  readonly #connection: Connection;
  readonly #queries = new Map<string, Query>();
  readonly #extensions = new Set<string>();

  private constructor(file: string, options?: Parameters<typeof connect>[1]) {
    this.#file = file;
    this.#connection = this.#call(() => connect(file, options));
  }

  static open(file: string, busyWaitMs: number): Database {
    if (statSync(file, { throwIfNoEntry: false })?.isDirectory() ?? true) {
      mkdirSync(dirname(file), PRIVATE_FOLDER);
      // SQLite would make it readable by everyone, and would not say that a folder is in its way.
      withFile(file, "a", () => {});
    }
    const db = new Database(file, { timeout: busyWaitMs });
    // On macOS a plain fsync leaves the bytes in the drive's cache, where a power cut loses or reorders them.
    db.exec("PRAGMA fullfsync = ON; PRAGMA checkpoint_fullfsync = ON");
    return db;
  }

  /** For a database that belongs to another program. */
  static openReadOnly(file: string, busyWaitMs: number): Database {
    return new Database(file, { readOnly: true, timeout: busyWaitMs });
  }

  /** A private, writable copy, empty if there is no file. A WAL database cannot even be read on a read-only disk. */
  static copyInMemory(file?: string): Database {
    return Database.#inMemory(file && existsSync(file) ? readFileSync(file) : undefined);
  }

  /** As `copyInMemory`, for an open database: reading its file would drop this connection's locks. */
  copy(): Database {
    return Database.#inMemory(this.#call(() => this.#connection.serialize()));
  }

  static #inMemory(bytes: Uint8Array | undefined): Database {
    const db = new Database(":memory:");
    // Bytes 18 and 19 of the header select the journal: 2 is WAL, which memory cannot hold.
    if (bytes && bytes.length > 20) db.#call(() => db.#connection.deserialize(bytes.fill(1, 18, 20)));
    return db;
  }

  static remove(file: string): void {
    for (const suffix of ["-wal", "-shm", "-journal", ""]) removeFile(file + suffix);
  }

  /** For a damaged cache, which a reader must leave as it is on a read-only disk, or while another process holds it. */
  static removeIfAllowed(file: string): void {
    try {
      Database.remove(file);
    } catch (error) {
      if (!isReadOnlyFailure(error) && !isHeldFile(error)) throw error;
    }
  }

  /** Readers then never wait for a writer. */
  useWal(): void {
    // SQLite does not wait for others while it changes the journal, so two first opens can collide.
    for (
      let attempt = 1;
      this.get<{ journal_mode: string }>("PRAGMA journal_mode")?.journal_mode !== "wal";
      attempt++
    ) {
      try {
        this.exec("PRAGMA journal_mode = WAL");
        break;
      } catch (error) {
        if (!systemCode(error).startsWith("SQLITE_BUSY") || attempt > 200) throw error;
        sleep(5);
      }
    }
    // A statement's own journal would otherwise be a file in the system's temporary folder.
    this.exec("PRAGMA temp_store = MEMORY");
  }

  #call<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      throw withSqliteCode(error, this.#file);
    }
  }

  #prepare(sql: string): Statement {
    try {
      return this.#connection.prepare(sql);
    } catch (error) {
      if (!lacksResultCode(error)) throw error;
      // Preparing may read the schema, and so find the file damaged. `exec` fails alike, and keeps the result code.
      this.#connection.exec(`EXPLAIN ${sql}`);
      return this.#connection.prepare(sql);
    }
  }

  #query<Result>(given: string, values: unknown[], work: (query: Query, bound: unknown[]) => Result): Result {
    const [sql, bound] = values.some(needsRewriting) ? rewrite(given, values) : [given, values];
    return this.#call(() => {
      let query = this.#queries.get(sql);
      if (!query) {
        query = new Query(this.#prepare(sql));
        this.#queries.set(sql, query);
      }
      return work(query, bound);
    });
  }

  get<Row>(sql: string, ...values: unknown[]): Row | undefined {
    return this.#query(sql, values, (query, bound) => {
      const cells = query.statement.get(...bound);
      return cells && query.toRow<Row>(cells);
    });
  }

  all<Row>(sql: string, ...values: unknown[]): Row[] {
    return this.#query(sql, values, (query, bound) =>
      query.statement.all(...bound).map((cells) => query.toRow<Row>(cells)),
    );
  }

  /** For more rows than should be in memory at once. */
  iterate<Row>(sql: string): Iterable<Row> {
    return this.#query(sql, [], (query) => this.#rows<Row>(query));
  }

  *#rows<Row>(query: Query): Iterable<Row> {
    try {
      for (const cells of query.statement.iterate()) yield query.toRow<Row>(cells);
    } catch (error) {
      throw withSqliteCode(error, this.#file);
    }
  }

  /** Returns how many rows changed. */
  run(sql: string, ...values: unknown[]): number {
    return Number(this.#query(sql, values, ({ statement }, bound) => statement.run(...bound)).changes);
  }

  /** Returns the new row's id. */
  insert(sql: string, ...values: unknown[]): number {
    return Number(this.#query(sql, values, ({ statement }, bound) => statement.run(...bound)).lastInsertRowid);
  }

  exec(sql: string): void {
    this.#call(() => this.#connection.exec(sql));
  }

  loadExtension(file: string): void {
    if (this.#extensions.has(file)) return;
    this.#connection.enableLoadExtension(true);
    this.#call(() => this.#connection.loadExtension(file));
    this.#extensions.add(file);
  }

  /** Takes the write lock at once. Inside another transaction, a failure undoes only this one's work. */
  transaction<Result>(work: () => Result): Result {
    const { begin, commit, undo } = this.#connection.isTransaction ? NESTED : TRANSACTION;
    this.run(begin);
    try {
      const result = work();
      if (result instanceof Promise) throw new TypeError("A transaction cannot wait for a promise.");
      this.run(commit);
      return result;
    } catch (error) {
      // After some failures, such as a full disk, SQLite has rolled back already.
      if (this.#connection.isOpen && this.#connection.isTransaction) this.exec(undo);
      throw error;
    }
  }

  /** Rewrites the file and empties its WAL, so that what was deleted is in neither. */
  compact(): void {
    // Its copy of the database may not fit in memory.
    this.exec("PRAGMA temp_store = FILE; VACUUM; PRAGMA temp_store = MEMORY");
    if (!this.get<{ busy: number }>("PRAGMA wal_checkpoint(TRUNCATE)")?.busy) return;
    throw new KedgeError("LOCKED", `Another process is reading ${this.#file}.`, "Close that program.");
  }

  close(): void {
    if (this.#connection.isOpen) this.#connection.close();
  }
}
