// Records the latest episode of each agent on each branch, so that a new session can be told where work left off.
import { hasJustHappened } from "../../model/dates.ts";
import type { Database } from "../../platform/sqlite/database.ts";

/** A line of work: one branch in one work tree. */
interface LineOfWork {
  top: string;
  branch?: string | undefined;
}

/** Notes an episode as the latest of its agent there, unless a later one is known. */
export function noteLeftOff(
  state: Database,
  episode: LineOfWork & { agent: string; at: string | undefined },
  id: string,
): void {
  const { top, branch = "", agent, at } = episode;
  const nowMs = Date.now();
  const atMs = at === undefined ? nowMs : Date.parse(at);
  // A row dated in the future, by a clock that has since been set back, would otherwise stay the latest.
  if (hasJustHappened(atMs, nowMs))
    state.run("UPDATE left_off SET at_ms = ? WHERE at_ms > ? AND top = ? AND branch = ?", atMs - 1, nowMs, top, branch);
  state.run(
    `INSERT INTO left_off (top, branch, agent, memory_id, at_ms) VALUES (?, ?, ?, ?, ?)
     ON CONFLICT DO UPDATE SET memory_id = excluded.memory_id, at_ms = excluded.at_ms WHERE excluded.at_ms >= at_ms`,
    ...[top, branch, agent, id, atMs],
  );
}

export interface LeftOff {
  branch: string;
  memory_id: string;
}

/** Each agent's latest episode on the branch, and the work tree's very latest whatever its branch. The latest first. */
export function leftOffIn(state: Database, top: string, branch: string): LeftOff[] {
  const sql = `SELECT branch, memory_id FROM left_off WHERE top = :top
    AND (branch = :branch OR at_ms = (SELECT max(at_ms) FROM left_off WHERE top = :top)) ORDER BY at_ms DESC`;
  return state.all(sql, { top, branch });
}
