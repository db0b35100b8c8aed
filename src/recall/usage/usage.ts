import { ANY_MEMORY_ID } from "../../model/vocabulary.ts";
import type { Database } from "../../platform/sqlite/database.ts";

/** How often a memory was put into an agent's context, listed by a search, read in full, and named by its id. */
export interface Usage {
  injected: number;
  recalled: number;
  opened: number;
  cited: number;
  last_cited_ms: number;
}

export const UNUSED: Usage = { injected: 0, recalled: 0, opened: 0, cited: 0, last_cited_ms: 0 };

/** One memory named in one reply or commit. `source` tells those apart, so reading one again counts nothing. */
export interface Citation {
  id: string;
  source: string;
  at_ms: number;
}

const MOST_CITED = 100;

export const idsIn = (text: string): string[] =>
  [...new Set(text.match(new RegExp(`\\b${ANY_MEMORY_ID}\\b`, "g")))].slice(0, MOST_CITED);

export function countUse(
  state: Database,
  use: "injected" | "recalled" | "opened" | "opened_by_agents",
  ids: string[],
): void {
  const sql = `INSERT INTO usage (memory_id, ${use}) SELECT value, 1 FROM json_each(?) WHERE value GLOB 'mem-*'
    ON CONFLICT DO UPDATE SET ${use} = ${use} + 1`;
  if (ids.length > 0) state.run(sql, JSON.stringify(ids));
}

/** Counts the citations that have not been counted before, and returns them. */
export function countCitations(state: Database, citations: Citation[]): Citation[] {
  const add = `INSERT INTO usage (memory_id, cited, last_cited_ms) VALUES (?, 1, ?)
    ON CONFLICT DO UPDATE SET cited = cited + 1, last_cited_ms = max(last_cited_ms, excluded.last_cited_ms)`;
  if (citations.length === 0) return [];
  return state.transaction(() => {
    const fresh = citations.filter(({ id, source }) =>
      state.run("INSERT OR IGNORE INTO citations VALUES (?, ?)", id, source),
    );
    for (const { id, at_ms } of fresh) state.run(add, id, at_ms);
    return fresh;
  });
}

/** The usage of these memories. One that was never used is left out. */
export function usageOf(state: Database, ids: string[]): Map<string, Usage> {
  const sql = `SELECT memory_id, ${Object.keys(UNUSED).join()} FROM json_each(?) CROSS JOIN usage ON memory_id = value`;
  const rows = state.all<Usage & { memory_id: string }>(sql, JSON.stringify(ids));
  return new Map(rows.map(({ memory_id, ...usage }) => [memory_id, usage]));
}

/** How often these memories have been cited. One that never was is left out. */
export function citationsOf(state: Database, ids: string[]): Map<string, number> {
  const sql = "SELECT memory_id, cited FROM json_each(?) CROSS JOIN usage ON memory_id = value WHERE cited > 0";
  const rows = state.all<{ memory_id: string; cited: number }>(sql, JSON.stringify(ids));
  return new Map(rows.map(({ memory_id, cited }) => [memory_id, cited]));
}

/** When each memory was last cited, if that was since then. */
export function citedSince(state: Database, sinceMs: number): Map<string, number> {
  const sql = "SELECT memory_id, last_cited_ms FROM usage WHERE cited > 0 AND last_cited_ms >= ?";
  return new Map(
    state.all<Usage & { memory_id: string }>(sql, sinceMs).map((row) => [row.memory_id, row.last_cited_ms]),
  );
}

/** Being cited says the most, and being offered the least. */
export function mostUsed(state: Database, limit: number): (Usage & { id: string })[] {
  const sql = `SELECT memory_id AS id, ${Object.keys(UNUSED).join()} FROM usage WHERE cited + opened + injected > 0
    ORDER BY cited DESC, opened DESC, injected DESC, memory_id LIMIT ?`;
  return state.all(sql, limit);
}

/** The files with memories that a session has read or edited, the latest first. */
export function filesInHand(state: Database, session: string): string[] {
  const sql =
    "SELECT path FROM injections WHERE session = ? AND path <> '' GROUP BY path ORDER BY max(rowid) DESC LIMIT 10";
  return state.all<{ path: string }>(sql, session).map(({ path }) => path);
}

/** The memories that were cited, or opened more than once, the most used first. The owner opens junk too, to look at it. */
export function earnedIds(state: Database, limit: number, opened: "opened" | "opened_by_agents"): string[] {
  const sql = `SELECT memory_id FROM usage WHERE cited > 0 OR ${opened} > 1 ORDER BY cited DESC, ${opened} DESC LIMIT ?`;
  return state.all<{ memory_id: string }>(sql, limit).map(({ memory_id }) => memory_id);
}
