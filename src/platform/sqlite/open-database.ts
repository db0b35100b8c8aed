// How each of Kedge's own databases is opened: checked, configured, migrated and, if its owner allows, made anew.
import { isCorruptDatabase } from "../../model/errors.ts";
import { Database } from "./database.ts";
import { checkVersion, migrate, type Schema } from "./migrate.ts";

export interface OpenOptions {
  /** With "wal", readers never wait for a writer. With "rollback", a read-only disk can serve the file. */
  journal: "wal" | "rollback";
  /** What a power cut may cost: https://sqlite.org/pragma.html#pragma_synchronous */
  synchronous: "NORMAL" | "FULL" | "EXTRA";
  /** Overwrites what is deleted. */
  secureDelete?: boolean;
  /** How long a statement waits for another process's lock. */
  waitMs: number;
  /** Told of each migration. */
  log?: (message: string) => void;
  /** If given, a damaged file is removed and made anew, and this is called first. Otherwise the failure is thrown. */
  onCorrupt?: () => void;
}

/** A server keeps its connections, and a larger cache of pages does not speed up a search of 100,000 memories. */
const CACHE_KIB = 4000;
/** A large transaction may hold this many changed pages, beyond the cache, before it must write some out. */
const UNWRITTEN_PAGES = 4000;

function closeOnFailure(db: Database, work: () => void): Database {
  try {
    work();
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}

/** Makes the file if there is none. One from a newer Kedge is refused untouched. */
export function openDatabase(file: string, schema: Schema, { onCorrupt, ...options }: OpenOptions): Database {
  const { journal, synchronous, secureDelete, waitMs, log } = options;
  const db = Database.open(file, waitMs);
  try {
    return closeOnFailure(db, () => {
      if (journal === "wal") {
        // Changing the journal writes to the file.
        checkVersion(db, schema);
        db.useWal();
      }
      db.exec(`PRAGMA synchronous = ${synchronous}`);
      db.exec(`PRAGMA cache_size = -${CACHE_KIB}; PRAGMA cache_spill = ${UNWRITTEN_PAGES}`);
      if (secureDelete) db.exec("PRAGMA secure_delete = ON");
      migrate(db, schema, log);
    });
  } catch (error) {
    if (!onCorrupt || !isCorruptDatabase(error)) throw error;
    onCorrupt();
    Database.remove(file);
    return openDatabase(file, schema, options);
  }
}

/** A migrated copy in memory, for a caller that cannot write to the disk, or must not. Empty if there is no file. */
export function openCopy(source: string | Database | undefined, schema: Schema): Database {
  const db = source instanceof Database ? source.copy() : Database.copyInMemory(source);
  return closeOnFailure(db, () => migrate(db, schema));
}
