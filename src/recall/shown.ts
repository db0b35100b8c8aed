import type { MemoryEntry } from "../store/catalog.ts";
import type { Database } from "../store/sqlite.ts";

const KEPT_MS = 30 * 24 * 60 * 60 * 1000;

/** One context window: a session's main agent, or one of its subagents. */
export interface Reader {
  agent: string;
  session: string;
  subagent?: string | undefined;
}

/** A memory, or anything else that is shown only once. */
export type Showable = Pick<MemoryEntry, "id" | "text_hash">;

/** What a reader has been shown since its context was last compacted. Ids and hashes only. */
export class Shown {
  readonly #state: Database;
  readonly #reader: [session: string, agent: string, subagent: string];
  #known: Set<string> | undefined;

  constructor(state: Database, { agent, session, subagent = "" }: Reader) {
    this.#state = state;
    this.#reader = [session, agent, subagent];
  }

  /** A memory whose text has changed since is news again. */
  readonly has = (entry: Showable): boolean => {
    const sql = `SELECT memory_id || text_hash AS seen FROM injections
      WHERE session = ? AND agent = ? AND subagent = ? AND in_context`;
    this.#known ??= new Set(this.#state.all<{ seen: string }>(sql, ...this.#reader).map(({ seen }) => seen));
    return this.#known.has(entry.id + entry.text_hash);
  };

  add(entries: Showable[], occasion: string): void {
    if (entries.length === 0) return;
    const sql = `INSERT INTO injections (session, agent, subagent, memory_id, text_hash, occasion, at_ms)
      VALUES (?, ?, ?, ?, ?, ?, ?)`;
    this.#state.transaction(() => {
      for (const { id, text_hash } of entries)
        this.#state.run(sql, ...this.#reader, id, text_hash, occasion, Date.now());
      this.#state.run("DELETE FROM injections WHERE at_ms < ?", Date.now() - KEPT_MS);
    });
  }

  clear(): void {
    const sql = "UPDATE injections SET in_context = 0 WHERE session = ? AND agent = ? AND subagent = ? AND in_context";
    this.#state.run(sql, ...this.#reader);
    this.#known = new Set();
  }
}
