// Reads what hooks have logged of the lines that they injected, and of those that they left out.
import type { SessionId } from "../../capture/sessions/sessions.ts";
import type { Caller } from "../../model/caller.ts";
import { isoTime } from "../../model/dates.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import type { Omission } from "../../recall/inject/shown.ts";
import type { Telling } from "./answer.ts";

export interface Told extends Telling {
  id: string;
  line: string;
}

type Row = Omit<Told, "at" | "words"> & { at_ms: number; words: string };

export interface LeftOut extends SessionId {
  id: string;
  reason: Omission;
  at_ms: number;
}

/** What other sessions asked and opened is the owner's to see, so an agent's view holds only its own. */
export class HookLogs {
  readonly #state: Database;
  readonly #within: [agent: string | null, session: string];

  constructor(state: Database, { agent, session }: Pick<Caller, "agent" | "session">) {
    this.#state = state;
    this.#within = [agent ?? null, session ?? ""];
  }

  /** The latest first. */
  tellingsOf(id: string): Told[] {
    return this.#told("memory_id = ?", id);
  }

  /** The latest first. */
  linesHolding(text: string): Told[] {
    return this.#told("instr(lower(line), lower(?))", text);
  }

  /** The latest first. */
  all(): Told[] {
    return this.#told("1");
  }

  /** The latest first. */
  leftOut(id?: string): LeftOut[] {
    const sql = "SELECT memory_id AS id, agent, session, reason, at_ms FROM left_out";
    return this.#select(sql, "memory_id = coalesce(?, memory_id) ORDER BY at_ms DESC", id ?? null);
  }

  #told(where: string, ...values: unknown[]): Told[] {
    const sql = `SELECT memory_id AS id, agent, session, at_ms, occasion, words, nullif(path, '') AS file, line
      FROM injections`;
    return this.#select<Row>(sql, `occasion <> 'reply' AND ${where} ORDER BY rowid DESC`, ...values).map(
      ({ at_ms, words, ...row }) => ({ ...row, at: isoTime(at_ms), words: words ? words.split(" ") : [] }),
    );
  }

  #select<Found>(sql: string, where: string, ...values: unknown[]): Found[] {
    const [agent, session] = this.#within;
    const isWithin = "(? IS NULL OR (agent = ? AND session = ?))";
    return this.#state.all(`${sql} WHERE ${isWithin} AND ${where}`, agent, agent, session, ...values);
  }
}
