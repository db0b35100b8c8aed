import { closeSync, existsSync, mkdirSync, openSync, readFileSync, rmSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import Driver from "better-sqlite3";
import { KedgeError, systemCode } from "../../model/errors.ts";
import { PRIVATE_FILE, PRIVATE_FOLDER } from "../home/home.ts";

let nativeBinding: string | undefined;

function connect(source: string | Buffer, options: Driver.Options): Driver.Database {
  try {
    // The driver's own search for its native module costs a hook several milliseconds.
    nativeBinding ??= createRequire(import.meta.url).resolve("better-sqlite3/build/Release/better_sqlite3.node");
    return new Driver(source, { ...options, nativeBinding });
  } catch (cause) {
    if (!["ERR_DLOPEN_FAILED", "MODULE_NOT_FOUND"].includes(systemCode(cause))) throw cause;
    const message = `Kedge's SQLite module was not built for this Node (${process.version}).`;
    const remedy =
      "Install Kedge again with this Node, then run `kedge init`. npm 12 builds it only with --allow-scripts=better-sqlite3.";
    throw new KedgeError("IO_FAILED", message, remedy, { cause });
  }
}

/** The only file that knows the SQLite driver. Statements are prepared once and kept. */
export class Database {
  readonly #connection: Driver.Database;
  readonly #statements = new Map<string, Driver.Statement>();
  readonly #extensions = new Set<string>();

  private constructor(connection: Driver.Database) {
    this.#connection = connection;
  }

  static open(file: string, busyWaitMs: number): Database {
    if (statSync(file, { throwIfNoEntry: false })?.isDirectory() ?? true) {
      mkdirSync(dirname(file), PRIVATE_FOLDER);
      // SQLite would make it readable by everyone, and would not say that a folder is in its way.
      closeSync(openSync(file, "a", PRIVATE_FILE.mode));
    }
    const connection = connect(file, { timeout: busyWaitMs });
    // On macOS a plain fsync leaves the bytes in the drive's cache, where a power cut loses or reorders them.
    connection.exec("PRAGMA fullfsync = ON; PRAGMA checkpoint_fullfsync = ON");
    return new Database(connection);
  }

  /** For a database that belongs to another program. */
  static openReadOnly(file: string, busyWaitMs: number): Database {
    return new Database(connect(file, { readonly: true, timeout: busyWaitMs }));
  }

  /** A private, writable copy, empty if there is no file. A WAL database cannot even be read on a read-only disk. */
  static copyInMemory(file?: string): Database {
    return Database.#inMemory(file && existsSync(file) ? readFileSync(file) : undefined);
  }

  /** As `copyInMemory`, for an open database: reading its file would drop this connection's locks. */
  copy(): Database {
    return Database.#inMemory(this.#connection.serialize());
  }

  static #inMemory(bytes: Buffer | undefined): Database {
    // Bytes 18 and 19 of the header select the journal: 2 is WAL, which memory cannot hold.
    return new Database(connect(bytes && bytes.length > 20 ? bytes.fill(1, 18, 20) : ":memory:", {}));
  }

  static remove(file: string): void {
    for (const suffix of ["-wal", "-shm", "-journal", ""]) rmSync(file + suffix, { force: true });
  }

  /** Readers then never wait for a writer, and a power cut may lose the last commits but cannot corrupt. */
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
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
      }
    }
    // A statement's own journal would otherwise be a file in the system's temporary folder.
    this.exec("PRAGMA synchronous = NORMAL; PRAGMA temp_store = MEMORY");
  }

  #prepare(sql: string): Driver.Statement {
    let statement = this.#statements.get(sql);
    if (!statement) {
      statement = this.#connection.prepare(sql);
      this.#statements.set(sql, statement);
    }
    return statement;
  }

  get<Result>(sql: string, ...values: unknown[]): Result | undefined {
    try {
      return this.#prepare(sql).get(...values) as Result | undefined;
    } catch (cause) {
      // The first read of a WAL database makes its shared memory. With no room for that, SQLite says only "disk I/O error".
      if (systemCode(cause) !== "SQLITE_IOERR_SHMSIZE") throw cause;
      throw Object.assign(new Error(`no room beside ${this.#connection.name}`, { cause }), { code: "SQLITE_FULL" });
    }
  }

  all<Result>(sql: string, ...values: unknown[]): Result[] {
    return this.#prepare(sql).all(...values) as Result[];
  }

  /** For more rows than should be in memory at once. */
  iterate<Result>(sql: string): Iterable<Result> {
    return this.#prepare(sql).iterate() as Iterable<Result>;
  }

  /** Returns how many rows changed. */
  run(sql: string, ...values: unknown[]): number {
    return this.#prepare(sql).run(...values).changes;
  }

  /** Returns the new row's id. */
  insert(sql: string, ...values: unknown[]): number {
    return Number(this.#prepare(sql).run(...values).lastInsertRowid);
  }

  exec(sql: string): void {
    this.#connection.exec(sql);
  }

  loadExtension(file: string): void {
    if (!this.#extensions.has(file)) this.#connection.loadExtension(file);
    this.#extensions.add(file);
  }

  transaction<Result>(work: () => Result): Result {
    return this.#connection.transaction(work).immediate();
  }

  /** Rewrites the file and empties its WAL, so that what was deleted is in neither. */
  compact(): void {
    // Its copy of the database may not fit in memory.
    this.exec("PRAGMA temp_store = FILE; VACUUM; PRAGMA temp_store = MEMORY");
    if (!this.get<{ busy: number }>("PRAGMA wal_checkpoint(TRUNCATE)")?.busy) return;
    throw new KedgeError("LOCKED", `Another process is reading ${this.#connection.name}.`, "Close that program.");
  }

  close(): void {
    this.#connection.close();
  }
}
