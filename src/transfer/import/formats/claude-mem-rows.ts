// What a row of claude-mem's becomes, in its database and in its JSON export alike. Any column may be missing.

import type { Fields } from "../../../model/fields.ts";
import { LIMITS } from "../../../model/limits.ts";
import type { RememberInput } from "../../../model/schemas/memory.ts";
import type { Kind } from "../../../model/vocabulary.ts";
import type { Incoming, Skip } from "../format.ts";
import { agentOf, badRecord, incoming, textOf, textOrNumberOf, timeOf } from "../record-fields.ts";

const KIND_OF_TYPE = new Map<unknown, Kind>([
  ["bugfix", "fix"],
  ["decision", "decision"],
]);

const SUMMARY_PARTS = {
  request: "Asked",
  investigated: "Looked at",
  learned: "Learned",
  completed: "Done",
  next_steps: "Next",
  notes: "Notes",
};

/** The tables that hold memories, oldest first, and whether each row is an account of a session. */
export const TABLES = {
  memories: false,
  overviews: true,
  observations: false,
  session_summaries: true,
  memory_items: false,
};
export type Table = keyof typeof TABLES;

/** SQLite lets any column hold a number or bytes. To pass over either would drop words in silence. */
function cellOf(row: Fields, column: string): unknown {
  if (row[column] instanceof Uint8Array) throw badRecord(`Its "${column}" holds bytes, not text.`);
  return row[column];
}

/** The text of the first of these columns that has any. */
const wordsIn = (row: Fields, ...columns: string[]): string | undefined =>
  columns.map((column) => textOrNumberOf(cellOf(row, column))).find(Boolean);

/** A list is JSON text. Early versions kept plain text there. */
function listIn(row: Fields, column: string): string[] {
  const cell = cellOf(row, column);
  try {
    return textsOf(typeof cell === "string" ? JSON.parse(cell) : cell);
  } catch {
    return textsOf(cell);
  }
}

const textsOf = (list: unknown): string[] => [list].flat().flatMap((item) => textOrNumberOf(item) ?? []);

export const placeOf = (table: Table, row: Fields): string => `${table} ${textOrNumberOf(row.id) ?? ""}`.trim();

/** A worktree's rows are filed under `parent/worktree`. */
export const projectOf = (row: Fields): string | undefined =>
  textOf(row.merged_into_project, row.project)?.split("/")[0];

export const sessionIdOf = (row: Fields): string | undefined =>
  textOf(row.memory_session_id, row.sdk_session_id, row.session_id, row.server_session_id);

/** A title that is too long is left to the body. Cutting it could hide a secret from redaction. */
const titleOf = (text: string | undefined): string | undefined =>
  text && text.length <= LIMITS.titleChars ? text : undefined;

function observationOf(row: Fields): RememberInput {
  const [title, subtitle, narrative] = [
    wordsIn(row, "title"),
    wordsIn(row, "subtitle"),
    wordsIn(row, "narrative", "text"),
  ];
  const facts = listIn(row, "facts");
  const lead = subtitle && !facts.includes(subtitle) && subtitle;
  const parts = [lead, narrative, facts.map((fact) => `- ${fact}`).join("\n")].filter(Boolean);
  const heading = titleOf(title);
  if (title && (parts.length === 0 || !heading)) parts.unshift(title);
  return {
    title: heading,
    body: parts.join("\n\n"),
    kind: KIND_OF_TYPE.get(row.type) ?? "fact",
    tags: [...new Set([textOf(row.type) ?? [], listIn(row, "concepts")].flat())],
    classification: row.type === "sensitive" ? "restricted" : undefined,
  };
}

function summaryOf(row: Fields): RememberInput {
  const parts = Object.entries(SUMMARY_PARTS).flatMap(([column, label]) => {
    const text = wordsIn(row, column);
    return text ? `${label}: ${text}` : [];
  });
  const request = wordsIn(row, "request");
  const body = parts.join("\n") || (wordsIn(row, "content", "narrative", "text") ?? "");
  return { title: titleOf(request), body, kind: "episode" };
}

/** `session` is the row's entry in `sdk_sessions`, which says which client it came from. */
export function readRow(table: Table, row: Fields, session: Fields = {}): Incoming | Skip {
  const memory = TABLES[table] || row.kind === "summary" ? summaryOf(row) : observationOf(row);
  // The memory gets no key from its row id, which another machine's database uses for something else.
  const input: RememberInput = {
    ...memory,
    agent: agentOf(row.platform_source ?? session.platform_source) ?? "claude",
    session: textOf(session.content_session_id, session.claude_session_id) ?? sessionIdOf(row),
    created_at: timeOf(row.created_at_epoch, row.created_at),
  };
  return incoming(input, {
    record: placeOf(table, row),
    touched: ["files_modified", "files_edited", "files_touched"].flatMap((column) => listIn(row, column)),
    folder: textOf(row.project)?.split("/").at(-1),
  });
}
