// Logs what has been injected into each context window, so that nothing is said twice before a compaction.
import { unlessSystemError } from "../../model/errors.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import type { StorePaths } from "../../store/home/index.ts";
import type { MemoryEntry } from "../../store/index.ts";
import { spoolUse } from "../../store/sharing/index.ts";
import { KEPT_MS } from "../usage/answers.ts";
import { countUse } from "../usage/usage.ts";

const IN_CONTEXT = "session = ? AND agent = ? AND subagent = ? AND in_context";

/** One context window: a session's main agent, or one of its subagents. */
interface Reader {
  agent: string;
  session: string;
  subagent?: string | undefined;
  /** The client may pass nothing on from this hook, so nothing counts as shown. */
  mayGoUnheard?: boolean | undefined;
}

/** A memory, or anything else that is shown only once. */
export type Showable = Pick<MemoryEntry, "id" | "text_hash">;

/** `line` is the text as it was injected. A reply from Kedge's tools has none. */
interface Showing {
  entry: Showable;
  line?: string;
  /** The words of the prompt or the error that brought it. */
  words?: string[];
  isPersonal?: boolean | undefined;
}

/** Why a memory that was chosen was not told after all. `loaded` means that an instruction file says it already. */
export type Omission = "stale" | "edited" | "budget" | "loaded" | "repeated" | "replaced";

/** What a reader has been shown since its context was last compacted. */
export class Shown {
  readonly #state: Database;
  readonly #reader: [session: string, agent: string, subagent: string];
  readonly #storePaths: StorePaths | undefined;
  readonly #mayGoUnheard: boolean;
  #known: Map<string, string> | undefined;

  constructor(
    state: Database,
    { agent, session, subagent = "", mayGoUnheard = false }: Reader,
    /** Without it, no use is reported to a hub. */
    storePaths?: StorePaths,
  ) {
    this.#mayGoUnheard = mayGoUnheard;
    this.#storePaths = storePaths;
    this.#state = state;
    this.#reader = [session, agent, subagent];
  }

  get session(): string {
    return this.#reader[0];
  }

  /** A memory whose text has changed since is news again. */
  readonly has = (entry: Showable): boolean => this.#inContext().get(entry.id) === entry.text_hash;

  hasTwinOf({ id, text_hash }: Showable): boolean {
    for (const [other, hash] of this.#inContext()) if (hash === text_hash && other !== id) return true;
    return false;
  }

  /** Whether the memory is still in context from an occasion of this kind. */
  isRecent({ id }: Showable, occasion: string): boolean {
    return !!this.#state.get(
      `SELECT 1 FROM injections WHERE ${IN_CONTEXT} AND memory_id = ? AND occasion = ?`,
      ...this.#reader,
      id,
      occasion,
    );
  }

  /** Whether the reader's briefing has been compacted away, and no other has come since. */
  hasLostBriefing(): boolean {
    const sql = `SELECT max(in_context) AS kept FROM injections
      WHERE session = ? AND agent = ? AND subagent = ? AND occasion = 'session-start'`;
    return this.#state.get<{ kept: number | null }>(sql, ...this.#reader)?.kept === 0;
  }

  /** In the order in which they were shown. */
  ids(): string[] {
    return [...this.#inContext().keys()];
  }

  /** `file` is the file that they were shown for, and what that cost. */
  add(showings: Showing[], occasion: string, file = { path: "", tokens: 0 }): void {
    const entries = showings.map(({ entry }) => entry);
    if (entries.length === 0 || this.#mayGoUnheard) return;
    const sql = `INSERT INTO injections (session, agent, subagent, memory_id, text_hash, line, occasion, at_ms, path, tokens, words)
      VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`;
    const details = [occasion, Date.now(), file.path, file.tokens / entries.length];
    this.#state.transaction(() => {
      for (const { entry, line = "", words = [] } of showings)
        this.#state.run(sql, ...this.#reader, entry.id, entry.text_hash, line, ...details, words.join(" "));
      // What the agent asked for was counted when it was given.
      if (occasion !== "reply")
        countUse(
          this.#state,
          "injected",
          entries.map(({ id }) => id),
        );
      this.#state.run("DELETE FROM injections WHERE at_ms < ?", Date.now() - KEPT_MS);
    });
    const ofProject = showings.flatMap(({ entry, isPersonal }) => (isPersonal ? [] : entry));
    if (occasion !== "reply" && this.#storePaths) spoolUse(this.#storePaths, this.#reader[0], "injected", ofProject);
    for (const { id, text_hash } of entries) this.#known?.set(id, text_hash);
  }

  /** Logs, once for each session, what was chosen and then left out. The log is not worth failing a hook for. */
  leaveOut(omitted: [id: string, reason: Omission][]): void {
    if (omitted.length === 0) return;
    const [session, agent] = this.#reader;
    const sql = "INSERT OR IGNORE INTO left_out SELECT value ->> 0, ?, ?, value ->> 1, ? FROM json_each(?)";
    unlessSystemError(() => {
      if (this.#state.run(sql, agent, session, Date.now(), JSON.stringify(omitted)) > 0)
        this.#state.run("DELETE FROM left_out WHERE at_ms < ?", Date.now() - KEPT_MS);
    });
  }

  /** Notes that a rule's guard stops this call. False if it has already done so in this context. */
  noteStop({ id }: Showable, call: string): boolean {
    this.#state.run("DELETE FROM guard_stops WHERE at_ms < ?", Date.now() - KEPT_MS);
    const sql =
      "INSERT OR IGNORE INTO guard_stops (session, agent, subagent, memory_id, call, at_ms) VALUES (?, ?, ?, ?, ?, ?)";
    return this.#state.run(sql, ...this.#reader, id, call, Date.now()) > 0;
  }

  /** The tokens that the whole session has spent on files, and how many memories this reader holds for one of them. */
  spentOnFiles(path: string): { tokens: number; memories: number } {
    const sql = `SELECT total(tokens) AS tokens, total(subagent = ? AND path = ? AND in_context) AS memories
      FROM injections WHERE session = ? AND agent = ?`;
    const [session, agent, subagent] = this.#reader;
    return this.#state.get(sql, subagent, path, session, agent) ?? { tokens: 0, memories: 0 };
  }

  /** Takes retracted memories out of the context, so that one that becomes true again is shown again. */
  withdraw(entries: Showable[]): void {
    for (const { id } of entries) {
      this.#state.run(
        `UPDATE injections SET in_context = 0 WHERE ${IN_CONTEXT} AND memory_id = ?`,
        ...this.#reader,
        id,
      );
      this.#known?.delete(id);
    }
  }

  dropBriefing(): void {
    const sql = `UPDATE injections SET in_context = 0 WHERE ${IN_CONTEXT} AND occasion = 'session-start'`;
    this.#state.run(sql, ...this.#reader);
    this.#known = undefined;
  }

  clear(): void {
    this.#state.run(`UPDATE injections SET in_context = 0 WHERE ${IN_CONTEXT}`, ...this.#reader);
    this.#state.run("DELETE FROM guard_stops WHERE session = ? AND agent = ? AND subagent = ?", ...this.#reader);
    this.#known = new Map();
  }

  #inContext(): Map<string, string> {
    const sql = `SELECT memory_id AS id, text_hash FROM injections WHERE ${IN_CONTEXT} ORDER BY rowid`;
    this.#known ??= new Map(
      this.#state.all<Showable>(sql, ...this.#reader).map(({ id, text_hash }) => [id, text_hash]),
    );
    return this.#known;
  }
}
