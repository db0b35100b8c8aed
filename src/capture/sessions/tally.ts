import { existsSync } from "node:fs";
import type { HookEvent } from "../../model/hook-event.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import type { Session } from "./sessions.ts";

/** How capture has gone for one client. */
export interface Tally {
  agent: string;
  /** Events read from its records, and those of them that the settings or Kedge's own rules left out. */
  seen: number;
  excluded: number;
  /** Memories that were saved. */
  kept: number;
  /** Hook calls, records, notes and memories that could not be read or saved. */
  failed: number;
  /** Turns that have been taken since an event was last read. */
  unread_turns: number;
  /** Records of an unknown form since an event was last read. */
  unknown: number;
  /** Hook calls whose input was not understood, since an event was last read. */
  unread_calls: number;
}

export function count(state: Database, agent: string, more: Partial<Omit<Tally, "agent">>): void {
  const { seen = 0, excluded = 0, kept = 0, failed = 0, unread_turns = 0, unknown = 0, unread_calls = 0 } = more;
  state.run(
    `INSERT INTO tallies (agent, seen, excluded, kept, failed, unread_turns, unknown, unread_calls)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?)
     ON CONFLICT DO UPDATE SET seen = seen + excluded.seen, excluded = tallies.excluded + excluded.excluded,
       kept = kept + excluded.kept, failed = failed + excluded.failed,
       unread_turns = unread_turns + excluded.unread_turns, unknown = unknown + excluded.unknown,
       unread_calls = unread_calls + excluded.unread_calls`,
    ...[agent, seen, excluded, kept, failed, unread_turns, unknown, unread_calls],
  );
}

/** Whether the event shows one more turn that capture ought to be able to read. */
export function isTurnToRead(event: HookEvent, known: Session | undefined): boolean {
  // Only the end of such a run's turn shows whether it keeps a session log.
  if (event.mayBeUnrecorded) return event.kind === "turn-end" && !known?.progress && existsSync(event.transcript ?? "");
  // A turn counts at its prompt. Without that hook, it counts at its end while the session has given nothing.
  return event.kind === "prompt" || (event.kind === "turn-end" && !known?.in_turn && !known?.progress);
}

/** The client's record has been read and understood. */
export function noteUnderstood(state: Database, agent: string): void {
  state.run("UPDATE tallies SET unread_turns = 0, unknown = 0, unread_calls = 0 WHERE agent = ?", agent);
}

export const readTallies = (state: Database): Tally[] => state.all("SELECT * FROM tallies ORDER BY agent");
