import { constants, copyFileSync, mkdtempSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { KedgeError, systemCode } from "../../model/errors.ts";
import { ifPresent } from "../../platform/durable.ts";
import { removeTree } from "../../platform/os/held-files.ts";
import { IS_WINDOWS } from "../../platform/os/system.ts";
import { Database } from "../../platform/sqlite/database.ts";
import { startOf } from "../input-file.ts";

const PARTS = ["", "-wal"];
const ATTEMPTS = 5;

function stampOf(file: string): string {
  const stats = PARTS.map((part) => statSync(file + part, { bigint: true, throwIfNoEntry: false }));
  return stats.map((stat) => `${stat?.size} ${stat?.mtimeNs}`).join();
}

function copyAtRest(file: string, copy: string): void {
  // A copy that fails does not say which of its two files is at fault.
  startOf(file, 1);
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const before = stampOf(file);
    Database.remove(copy);
    for (const part of PARTS) ifPresent(() => copyFileSync(file + part, copy + part, constants.COPYFILE_FICLONE));
    if (stampOf(file) === before) return;
  }
  throw new KedgeError("LOCKED", `${file} keeps changing.`, "Stop the program that writes it, and import again.");
}

/** The copy is private and our queries are fixed, so whatever else SQLite objects to is in the file. */
const isFaultOfFile = (error: unknown): boolean => /^SQLITE_(?!FULL|IOERR|NOMEM)/.test(systemCode(error));

/** Reads another program's database through a copy. Even a read-only connection would leave files beside the original. */
export function* fromCopyOf<Item>(file: string, read: (db: Database) => Iterable<Item>): Generator<Item> {
  const folder = mkdtempSync(join(tmpdir(), "kedge-import-"));
  const remove = (): void => removeTree(folder);
  let db: Database | undefined;
  try {
    copyAtRest(file, join(folder, "copy.sqlite"));
    db = Database.openReadOnly(join(folder, "copy.sqlite"), 0);
    db.get("SELECT 1 FROM sqlite_schema");
    // All its files are open now, so a kill need leave no unredacted copy. Windows cannot remove an open file.
    if (!IS_WINDOWS) remove();
    yield* read(db);
  } catch (cause) {
    if (!isFaultOfFile(cause)) throw cause;
    const remedy = "Use a backup of it, or mend a copy with `.recover` in sqlite3.";
    throw new KedgeError("INVALID_INPUT", `${file} is a damaged SQLite file.`, remedy, { cause });
  } finally {
    db?.close();
    remove();
  }
}
