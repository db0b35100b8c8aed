// The distiller's database, which enforces the daily cap on calls and remembers which episodes are done.
import { DAY_MS } from "../../model/dates.ts";
import { isCorruptDatabase, KedgeError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import type { Schema } from "../../platform/sqlite/migrate.ts";
import { openCopy, openDatabase } from "../../platform/sqlite/open-database.ts";
import { statePath } from "../../store/home/index.ts";
import type { StoreEngine } from "../../store/index.ts";

const SCHEMA: Schema = {
  name: "distiller",
  version: 1,
  tables: [
    { name: "calls", columns: ["number INTEGER PRIMARY KEY", "at_ms INTEGER NOT NULL DEFAULT 0"] },
    {
      name: "episodes",
      columns: [
        "id TEXT PRIMARY KEY",
        "seq INTEGER NOT NULL DEFAULT 0",
        "done INTEGER NOT NULL DEFAULT 0",
        "failures INTEGER NOT NULL DEFAULT 0",
      ],
      withoutRowid: true,
    },
  ],
};

interface Revision {
  id: string;
  seq: number;
}

/** The calls that were made and the episodes that are done: ids and counts only. Each change is synced. */
export class RunLog {
  readonly #db: Database;

  constructor({ storePaths, log }: StoreEngine, { dryRun }: { dryRun: boolean }) {
    const file = statePath(storePaths, "distiller.sqlite");
    const options = { journal: "rollback", synchronous: "EXTRA", waitMs: LIMITS.lockWaitMs, log: log.info } as const;
    try {
      this.#db = dryRun ? openCopy(file, SCHEMA) : openDatabase(file, SCHEMA, options);
    } catch (cause) {
      if (!isCorruptDatabase(cause)) throw cause;
      // Starting afresh would forget what has been spent, which only the owner may choose.
      const remedy = "Delete it. The daily cap then starts again, and every episode is sent again.";
      throw new KedgeError("STORE_DAMAGED", `${file} cannot be read.`, remedy, { cause });
    }
  }

  /** Calls that lie in the future count too, so a clock that is set back frees none. */
  callsLeft(cap: number): number {
    const sql = "SELECT count(*) AS made FROM calls WHERE at_ms > ?";
    return Math.max(0, cap - (this.#db.get<{ made: number }>(sql, Date.now() - DAY_MS)?.made ?? 0));
  }

  /** Counts a call before it is made. False if the cap allows none. */
  reserveCall(cap: number): boolean {
    return this.#db.transaction(() => {
      if (this.callsLeft(cap) === 0) return false;
      // A call is never dated before the last one, or it would expire as soon as the clock was put right.
      const sql = "INSERT INTO calls (at_ms) SELECT max(?, coalesce(max(at_ms), 0)) FROM calls";
      const number = this.#db.insert(sql, Date.now());
      this.#db.run("DELETE FROM calls WHERE number <= ?", number - LIMITS.distillerDailyCalls);
      return true;
    });
  }

  stateOf({ id, seq }: Revision): { done: number; failures: number } {
    const sql = "SELECT done, failures FROM episodes WHERE id = ? AND seq = ?";
    return this.#db.get(sql, id, seq) ?? { done: 0, failures: 0 };
  }

  record(episodes: Revision[], outcome: "done" | "failed"): void {
    const sql = "INSERT OR REPLACE INTO episodes (id, seq, done, failures) VALUES (?, ?, ?, ?)";
    this.#db.transaction(() => {
      for (const episode of episodes) {
        const failures = this.stateOf(episode).failures + Number(outcome === "failed");
        this.#db.run(sql, episode.id, episode.seq, Number(outcome === "done"), failures);
      }
    });
  }

  close(): void {
    this.#db.close();
  }
}
