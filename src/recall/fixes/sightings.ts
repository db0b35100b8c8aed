// Counts in how many sessions each remedy has fixed its error. Only hashes are kept.

import type { Database } from "../../platform/sqlite/database.ts";

interface Sighting {
  error: string;
  remedy: string;
  agent: string;
  session: string;
  at_ms: number;
}

/** A moment counts once: a forked or resumed session repeats its parent's records with their times. */
export function noteSighting(state: Database, { error, remedy, agent, session, at_ms }: Sighting): void {
  const sql = "INSERT OR IGNORE INTO fix_sightings (error, remedy, agent, session, at_ms) VALUES (?, ?, ?, ?, ?)";
  state.run(sql, error, remedy, agent, session, at_ms);
}

/** With `agent`, only its own sessions count. */
export function sessionsFixed(state: Database, error: string, remedy: string, agent?: string): number {
  const sql = `SELECT count(DISTINCT session) AS sessions FROM fix_sightings
    WHERE error = ? AND remedy = ? AND agent = coalesce(?, agent)`;
  return state.get<{ sessions: number }>(sql, error, remedy, agent ?? null)?.sessions ?? 0;
}

/** The errors that one remedy has fixed in several sessions, the most frequent first. */
export function errorsFixedAgain(state: Database, most: number, agent?: string): string[] {
  const sql = `SELECT error FROM fix_sightings WHERE agent = coalesce(?, agent) GROUP BY error, remedy
    HAVING count(DISTINCT session) > 1 ORDER BY count(DISTINCT session) DESC, max(at_ms) DESC LIMIT ?`;
  return [...new Set(state.all<{ error: string }>(sql, agent ?? null, most).map(({ error }) => error))];
}
