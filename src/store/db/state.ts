// The state database: this machine's sessions, usage counts and pending work, none of which is on the ledger.
import { existsSync } from "node:fs";
import { systemCode } from "../../model/errors.ts";
import { Database } from "../../platform/sqlite/database.ts";
import type { Schema } from "../../platform/sqlite/migrate.ts";
import { openCopy, openDatabase } from "../../platform/sqlite/open-database.ts";
import { statePath } from "../home/state-files.ts";
import type { StorePaths } from "../home/store-paths.ts";
import { isUnwritable } from "../write/unwritable.ts";

const texts = (...names: string[]): string[] => names.map((name) => `${name} TEXT NOT NULL DEFAULT ''`);
const numbers = (...names: string[]): string[] => names.map((name) => `${name} INTEGER NOT NULL DEFAULT 0`);

const SCHEMA: Schema = {
  name: "state",
  version: 1,
  tables: [
    {
      name: "injections",
      columns: [
        ...texts("agent", "session", "subagent", "memory_id", "text_hash", "occasion"),
        ...numbers("at_ms"),
        "in_context INTEGER NOT NULL DEFAULT 1",
        "path TEXT NOT NULL DEFAULT ''",
        "tokens REAL NOT NULL DEFAULT 0",
        ...texts("line", "words"),
      ],
      indexes: { injections_by_session: "(session)", injections_by_time: "(at_ms)" },
    },
    {
      name: "left_out",
      columns: [...texts("memory_id", "agent", "session", "reason"), ...numbers("at_ms")],
      constraints: ["PRIMARY KEY (memory_id, agent, session, reason)"],
      withoutRowid: true,
      indexes: { left_out_by_time: "(at_ms)" },
    },
    { name: "answers", columns: numbers("at_ms", "tokens", "is_stop"), indexes: { answers_by_time: "(at_ms)" } },
    {
      name: "sessions",
      columns: [
        ...texts("agent", "session", "transcript", "top", "cwd", "branch", "cursor", "facts", "progress", "notes"),
        ...numbers("is_exposed", "in_turn", "is_due", "has_ended", "seen_ms"),
        ...texts("attendance", "route", "subagent_route", "open_work"),
      ],
      constraints: ["PRIMARY KEY (agent, session)"],
      indexes: { sessions_due: "(seen_ms) WHERE is_due" },
    },
    {
      name: "turns",
      columns: [...texts("agent", "session", "transcript"), ...numbers("turn_seq"), "sealed BLOB"],
    },
    {
      name: "recurrences",
      columns: [...texts("memory_id", "session"), ...numbers("at_ms")],
      constraints: ["PRIMARY KEY (memory_id, session)", "UNIQUE (memory_id, at_ms)"],
    },
    {
      name: "fix_sightings",
      columns: [...texts("error", "remedy", "agent", "session"), ...numbers("at_ms")],
      constraints: ["PRIMARY KEY (error, remedy, at_ms)"],
      withoutRowid: true,
    },
    {
      name: "task_runs",
      columns: [
        ...texts("agent", "session", "purpose", "name", "stem", "command", "folder", "result"),
        ...numbers("at_ms", "is_trusted", "is_stem_trusted"),
      ],
      constraints: ["PRIMARY KEY (at_ms, command, folder)"],
      withoutRowid: true,
    },
    {
      name: "typed",
      columns: [...texts("agent", "session", "hashes", "retired"), ...numbers("is_this_turn")],
      constraints: ["PRIMARY KEY (agent, session, hashes)"],
    },
    {
      name: "instructions",
      columns: [...texts("hash", "sessions"), ...numbers("seen_ms")],
      constraints: ["PRIMARY KEY (hash)"],
      withoutRowid: true,
    },
    {
      name: "tasks",
      columns: [...texts("agent", "session", "task"), ...numbers("at_ms")],
      constraints: ["PRIMARY KEY (agent, session)"],
      indexes: { tasks_by_time: "(at_ms)" },
    },
    {
      name: "guard_stops",
      columns: [...texts("session", "agent", "subagent", "memory_id", "call"), ...numbers("at_ms")],
      constraints: ["PRIMARY KEY (session, agent, subagent, memory_id, call)"],
      withoutRowid: true,
    },
    {
      name: "guard_counts",
      columns: [...texts("memory_id"), ...numbers("stopped", "let_through")],
      constraints: ["PRIMARY KEY (memory_id)"],
      withoutRowid: true,
    },
    { name: "rule_conflicts", columns: texts("rules", "marks") },
    { name: "notices", columns: texts("memory_id", "news"), constraints: ["PRIMARY KEY (memory_id)"] },
    {
      name: "told",
      columns: texts("memory_id", "what"),
      constraints: ["PRIMARY KEY (memory_id, what)"],
      withoutRowid: true,
    },
    { name: "journal", columns: texts("agent", "session", "event") },
    {
      name: "pending",
      columns: [...texts("key", "finding"), ...numbers("at_ms", "tries")],
      constraints: ["PRIMARY KEY (key)"],
    },
    {
      name: "tallies",
      columns: [
        ...texts("agent"),
        ...numbers("seen", "excluded", "kept", "failed", "unread_turns", "unknown", "unread_calls"),
      ],
      constraints: ["PRIMARY KEY (agent)"],
    },
    {
      name: "left_off",
      columns: [...texts("top", "branch", "agent", "memory_id"), ...numbers("at_ms")],
      constraints: ["PRIMARY KEY (top, branch, agent)"],
    },
    {
      name: "usage",
      columns: [
        ...texts("memory_id"),
        ...numbers("injected", "recalled", "opened", "opened_by_agents", "cited", "last_cited_ms"),
      ],
      constraints: ["PRIMARY KEY (memory_id)"],
      withoutRowid: true,
    },
    {
      name: "citations",
      columns: texts("memory_id", "source"),
      constraints: ["PRIMARY KEY (memory_id, source)"],
      withoutRowid: true,
    },
  ],
};

export const stateFile = (storePaths: StorePaths): string => statePath(storePaths, "state.sqlite");

/** A copy in memory, for a caller that cannot write to the disk, or must not. */
export function copyOfState(storePaths: StorePaths): Database {
  const file = stateFile(storePaths);
  if (!existsSync(`${file}-wal`)) return openCopy(file, SCHEMA);
  // While a server has the database open, its latest changes are only in the WAL.
  let open: Database | undefined;
  try {
    open = Database.openReadOnly(file, 0);
    return openCopy(open, SCHEMA);
  } catch (error) {
    if (!systemCode(error).startsWith("SQLITE_")) throw error;
    return openCopy(file, SCHEMA);
  } finally {
    open?.close();
  }
}

/** Opens the state database, which needs no lock on the store. A corrupt one is started afresh. */
export function openState(storePaths: StorePaths, log: (message: string) => void, busyWaitMs: number): Database {
  return openDatabase(stateFile(storePaths), SCHEMA, {
    journal: "wal",
    synchronous: "NORMAL",
    waitMs: busyWaitMs,
    log,
    onCorrupt: () => log("The state database was unreadable, and was started afresh."),
  });
}

/** The database, or a copy where nothing can be written: showing a memory twice is better than withholding it. */
export function stateOrCopy(storePaths: StorePaths, log: (message: string) => void, busyWaitMs: number): Database {
  try {
    return openState(storePaths, log, busyWaitMs);
  } catch (error) {
    if (!isUnwritable(error)) throw error;
    return copyOfState(storePaths);
  }
}
