// The catalog's queries about outside changes.
import type { ChangeListInput } from "../../model/schemas/review.ts";
import { sha256Hex } from "../../platform/hash.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import { type MemoryFilter, selectMemories } from "../db/memory-filter.ts";
import type { Scope } from "../memories/scope.ts";
import type { ReviewEntry } from "./quarantine.ts";

export class ReviewRows {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  #where(condition: string, ...values: unknown[]): ReviewEntry[] {
    return this.#db.all(`SELECT * FROM reviews WHERE ${condition}`, ...values);
  }

  byId(changeId: string): ReviewEntry | undefined {
    return this.#where("change_id = ?", changeId)[0];
  }

  /** The change that was resolved under an operation id with this hash. */
  byOperation(hash: string): ReviewEntry | undefined {
    return this.#where("operation = ?", hash)[0];
  }

  /** Every change that was found at the path with this hash. */
  bySource(source: string): ReviewEntry[] {
    return this.#where("source = ?", source);
  }

  /** Oldest first: the pending changes, or `all`, after the row `cursor`, of the memory `id` or of any. */
  list({ all, id, cursor = 0, limit = -1 }: ChangeListInput = {}): ReviewEntry[] {
    const condition = `seq > ? AND (? IS NULL OR id = ?) ${all ? "" : "AND status = 'pending'"} ORDER BY seq LIMIT ?`;
    return this.#where(condition, cursor, id ?? null, id ?? null, limit);
  }

  countPending(): number {
    return (
      this.#db.get<{ count: number }>("SELECT count(*) AS count FROM reviews WHERE status = 'pending'")?.count ?? 0
    );
  }

  /** The ids of those of these memories that a pending change withholds. */
  withheld(scope: Scope, filter: Pick<MemoryFilter, "kind" | "origin">): string[] {
    const memories = selectMemories(scope, { ...filter, status: "quarantined" });
    const sql = `SELECT m.id FROM reviews r CROSS JOIN (${memories.sql}) m ON m.id = r.id
      WHERE r.status = 'pending' AND r.path IS NOT NULL`;
    return this.#db.all<{ id: string }>(sql, ...memories.values).map(({ id }) => id);
  }

  /** The id for a change at `source`: the same for a look as for the capture after it, and new for each capture. */
  nextId(source: string): string {
    const last = this.#db.get<{ seq: number | null }>("SELECT max(seq) AS seq FROM reviews WHERE source = ?", source);
    return `chg-${sha256Hex(`${source} ${last?.seq}`).slice(0, 16)}`;
  }
}
