import type { Database } from "../../platform/sqlite/database.ts";
import type { StoreEngine } from "../../store/index.ts";
import { withoutDenied } from "../extract/denied.ts";
import type { Finding } from "../extract/finding.ts";

/** Queues findings in the state database until the store takes them, so that a locked or frozen store loses nothing. */
export function enqueue({ engine, state }: { engine: StoreEngine; state: Database }, findings: Finding[]): void {
  for (const finding of withoutDenied(engine, state, findings)) {
    // A decision names its turns, so it moves behind the latest of them.
    if (finding.type === "decision") state.run("DELETE FROM pending WHERE key = ?", finding.key);
    const sql =
      "INSERT INTO pending (key, finding, at_ms) VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET finding = excluded.finding";
    state.run(sql, finding.key, JSON.stringify(finding), Date.now());
  }
}

/** The oldest findings. */
export function peek(state: Database, limit: number): Finding[] {
  const rows = state.all<{ finding: string }>("SELECT finding FROM pending ORDER BY rowid LIMIT ?", limit);
  return rows.map(({ finding }) => JSON.parse(finding));
}

export interface Queued {
  finding: Finding;
  /** How often anchoring it has begun and not ended: for want of time, or because the process was killed. */
  tries: number;
}

/**
 * The oldest findings, with or without those that are set aside after a try. A rule is never set aside, since the
 * user's rules must arrive, and nor is what a waiting rewind may take back.
 */
export function nextQueued(state: Database, limit: number, takesSetAside: boolean): Queued[] {
  const sql = `SELECT finding, tries FROM pending
    WHERE ? OR tries = 0 OR finding ->> 'type' = 'rule'
      OR rowid <= (SELECT max(rowid) FROM pending WHERE finding ->> 'type' = 'rewind')
    ORDER BY rowid LIMIT ?`;
  const rows = state.all<{ finding: string; tries: number }>(sql, Number(takesSetAside), limit);
  return rows.map(({ finding, tries }) => ({ finding: JSON.parse(finding), tries }));
}

export function setTries(state: Database, { key }: Finding, tries: number): void {
  state.run("UPDATE pending SET tries = ? WHERE key = ?", tries, key);
}

/** A finding that has been revised meanwhile stays. */
export function dequeue(state: Database, finding: Finding): void {
  state.run("DELETE FROM pending WHERE key = ? AND finding = ?", finding.key, JSON.stringify(finding));
}

export function waiting(state: Database): { count: number; since_ms: number | null } {
  return state.get("SELECT count(*) AS count, min(at_ms) AS since_ms FROM pending") ?? { count: 0, since_ms: null };
}

/** Whether findings or turns wait, or a session's record has more than was read: its client may have been killed mid-turn. */
export function hasWorkLeft(state: Database): boolean {
  return (
    state.get("SELECT 1 FROM pending UNION ALL SELECT 1 FROM turns UNION ALL SELECT 1 FROM sessions WHERE is_due") !==
    undefined
  );
}
