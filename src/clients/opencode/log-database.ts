import { systemCode } from "../../model/errors.ts";
import type { Fields } from "../../model/fields.ts";
import { Database } from "../../platform/sqlite/database.ts";
import { MAX_RECORD_BYTES } from "../shared/session-log/collector.ts";
import { parseFields } from "../shared/session-log/record-fields.ts";
import type { Message } from "./log-messages.ts";

/** A message's time and id, by which messages are ordered. */
export type Position = [created: number, id: string];

const BUSY_WAIT_MS = 500;

/** The queries that Kedge makes of OpenCode's database. Each message costs an index lookup, however many there are. */
export class OpenCodeDatabase {
  readonly #database: Database;

  private constructor(database: Database) {
    this.#database = database;
  }

  /** Undefined if the tables are not those that Kedge knows. */
  static use<Result>(path: string, work: (database: OpenCodeDatabase) => Result): Result | undefined {
    const database = Database.openReadOnly(path, BUSY_WAIT_MS);
    try {
      return work(new OpenCodeDatabase(database));
    } catch (error) {
      if (/^SQLITE_(ERROR|CORRUPT|NOTADB)/.test(systemCode(error))) return undefined;
      throw error;
    } finally {
      database.close();
    }
  }

  session(id: string): Fields | undefined {
    // Older versions have fewer columns.
    return this.#database.get("SELECT *, parent_id AS parentID FROM session WHERE id = ?", id);
  }

  /** Oldest first. */
  topSessions(sinceMs: number): { id: string; directory: string }[] {
    return this.#database.all(
      `SELECT id, directory FROM session WHERE parent_id IS NULL AND time_created >= ? ORDER BY time_created, id`,
      sinceMs,
    );
  }

  /** The message after `position`, with the bytes that were read for it. */
  messageAfter(session: string, position: Position): (Message & { bytes: number }) | undefined {
    const row = this.#database.get<{ id: string; created: number; data: string }>(
      `SELECT id, time_created AS created, iif(json_valid(data), json_remove(data, '$.summary.diffs'), '') AS data
       FROM message WHERE session_id = ? AND (time_created, id) > (?, ?) ORDER BY time_created, id LIMIT 1`,
      session,
      ...position,
    );
    if (!row) return undefined;
    const rows = this.#database.all<{ data: string; isUnread: number }>(
      `SELECT octet_length(data) > @most AS isUnread, iif(octet_length(data) > @most, substr(data, 1, 500), data) AS data
       FROM part WHERE message_id = @id ORDER BY id`,
      { most: MAX_RECORD_BYTES, id: row.id },
    );
    const parts = rows.map(({ data, isUnread }) => (!isUnread && parseFields(data)) || salvage(data));
    const bytes = rows.reduce((sum, { data, isUnread }) => sum + (isUnread ? MAX_RECORD_BYTES : data.length), 0);
    return { id: row.id, created: row.created, info: parseFields(row.data) ?? { isUnread: true }, parts, bytes };
  }

  /** Whether any part of the session's messages holds the text. */
  holds(session: string, text: string): boolean {
    const sql = `SELECT 1 FROM message JOIN part ON part.message_id = message.id
                 WHERE message.session_id = ? AND instr(part.data, ?) LIMIT 1`;
    return this.#database.get(sql, session, text) !== undefined;
  }

  hasAnswerAfter(session: string, position: Position): boolean {
    const sql = `SELECT 1 FROM message WHERE session_id = ? AND (time_created, id) > (?, ?)
                 AND iif(json_valid(data), data ->> 'role', '') = 'assistant' LIMIT 1`;
    return this.#database.get(sql, session, ...position) !== undefined;
  }
}

function salvage(head: string): Fields {
  const field = (name: string) => new RegExp(`"${name}":"([^"]+)"`).exec(head)?.[1];
  return { type: field("type"), tool: field("tool"), isUnread: true };
}
