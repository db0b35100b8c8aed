import type { SessionEvent } from "../../model/session-event.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import type { SessionId } from "./sessions.ts";

const TEXT_CHARS = 20_000;

/** Keeps hook events, redacted, until the turn ends, for a client whose session logs leave out what capture needs. */
export function addToJournal(
  state: Database,
  { agent, session }: SessionId,
  event: SessionEvent,
  redact: (text: string) => string,
): void {
  const json = JSON.stringify(event, (_, value) =>
    typeof value === "string" ? redact(value).slice(0, TEXT_CHARS) : value,
  );
  state.run("INSERT INTO journal (agent, session, event) VALUES (?, ?, ?)", agent, session, json);
}

/** Removes and returns the session's events. Call it in the transaction that keeps what comes of them. */
export function takeJournal(state: Database, { agent, session }: SessionId): SessionEvent[] {
  const rows = state.all<{ event: string }>(
    "SELECT event FROM journal WHERE agent = ? AND session = ? ORDER BY rowid",
    agent,
    session,
  );
  // With several folders open, the turn may have been another repository's, so its bytes must go too.
  if (rows.length > 0) state.exec("PRAGMA secure_delete = ON");
  state.run("DELETE FROM journal WHERE agent = ? AND session = ?", agent, session);
  return rows.map(({ event }) => JSON.parse(event));
}
