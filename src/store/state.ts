import { join } from "node:path";
import { isCorruptDatabase } from "../model/errors.ts";
import { checkVersion, migrate, type Schema } from "./migrate.ts";
import type { Site } from "./site.ts";
import { Database } from "./sqlite.ts";

const SCHEMA: Schema = {
  name: "state",
  version: 1,
  tables: [
    {
      name: "injections",
      columns: [
        "agent TEXT NOT NULL DEFAULT ''",
        "session TEXT NOT NULL DEFAULT ''",
        "subagent TEXT NOT NULL DEFAULT ''",
        "memory_id TEXT NOT NULL DEFAULT ''",
        "text_hash TEXT NOT NULL DEFAULT ''",
        "occasion TEXT NOT NULL DEFAULT ''",
        "at_ms INTEGER NOT NULL DEFAULT 0",
        "in_context INTEGER NOT NULL DEFAULT 1",
        "path TEXT NOT NULL DEFAULT ''",
        "tokens REAL NOT NULL DEFAULT 0",
      ],
      indexes: { injections_by_session: "(session)", injections_by_time: "(at_ms)" },
    },
  ],
};

const stateFile = (site: Site): string => join(site.state, "state.sqlite");

/** For a caller that cannot write to the disk. */
export function scratchState(): Database {
  const db = Database.copyInMemory();
  migrate(db, SCHEMA, () => {});
  return db;
}

/** What is neither history nor derived, such as what each session has been shown. It needs no lock on the store. */
export function openState(site: Site, log: (message: string) => void, busyWaitMs: number): Database {
  const open = (): Database => {
    const db = Database.open(stateFile(site), busyWaitMs);
    try {
      checkVersion(db, SCHEMA);
      db.useWal();
      migrate(db, SCHEMA, log);
      return db;
    } catch (error) {
      db.close();
      throw error;
    }
  };
  try {
    return open();
  } catch (error) {
    if (!isCorruptDatabase(error)) throw error;
    log("The state database was unreadable, and was started afresh.");
    Database.remove(stateFile(site));
    return open();
  }
}
