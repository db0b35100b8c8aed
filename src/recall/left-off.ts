import { hasJustHappened } from "../model/dates.ts";
import type { Database } from "../store/sqlite.ts";

/** A line of work: one branch in one work tree. */
export interface Worksite {
  top: string;
  branch?: string | undefined;
}

/** Notes an episode as the latest of its agent there, unless a later one is known. */
export function noteLeftOff(
  state: Database,
  episode: Worksite & { agent: string; at: string | undefined },
  id: string,
): void {
  const { top, branch = "", agent, at } = episode;
  const nowMs = Date.now();
  const atMs = at === undefined ? nowMs : Date.parse(at);
  // What a clock that has been set back left in the future would stay the latest until then.
  if (hasJustHappened(atMs, nowMs))
    state.run("UPDATE left_off SET at_ms = ? WHERE at_ms > ? AND top = ? AND branch = ?", atMs - 1, nowMs, top, branch);
  state.run(
    `INSERT INTO left_off (top, branch, agent, memory_id, at_ms) VALUES (?, ?, ?, ?, ?)
     ON CONFLICT DO UPDATE SET memory_id = excluded.memory_id, at_ms = excluded.at_ms WHERE excluded.at_ms >= at_ms`,
    ...[top, branch, agent, id, atMs],
  );
}

/** Each agent's latest episode there, the latest first. */
export function leftOffAt(state: Database, { top, branch = "" }: Worksite): string[] {
  const sql = "SELECT memory_id FROM left_off WHERE top = ? AND branch = ? ORDER BY at_ms DESC";
  return state.all<{ memory_id: string }>(sql, top, branch).map(({ memory_id }) => memory_id);
}
