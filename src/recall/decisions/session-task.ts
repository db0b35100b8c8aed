// Keeps what matched a session's task until the agent opens a file. It holds ids and no word of the prompt.
import { DAY_MS } from "../../model/dates.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import type { TaskMatch } from "./earlier-work.ts";

const KEPT_MS = 7 * DAY_MS;
/** A prompt with fewer topic terms goes on with the task in hand. */
const NEW_TASK_TERMS = 8;
const MOST_MATCHES = 64;

export interface SessionTask {
  matches: TaskMatch[];
  /** The ids of the saved notes that match, the best first. */
  notes: string[];
  /** What has been injected for it into each context: the main agent's, under "", and each subagent's. */
  spent: Record<string, { matches: number; tokens: number }>;
}

export interface TaskSession {
  state: Database;
  agent: string;
  session: string;
  subagent: string;
}

export function taskIn({ state, agent, session }: TaskSession): SessionTask | undefined {
  const row = state.get<{ task: string }>("SELECT task FROM tasks WHERE agent = ? AND session = ?", agent, session);
  return row && JSON.parse(row.task);
}

export function saveTask({ state, agent, session }: TaskSession, task: SessionTask): void {
  state.transaction(() => {
    state.run("REPLACE INTO tasks VALUES (?, ?, ?, ?)", agent, session, JSON.stringify(task), Date.now());
    state.run("DELETE FROM tasks WHERE at_ms < ?", Date.now() - KEPT_MS);
  });
}

/** The task after a prompt of `terms` topic terms. A short prompt adds its matches to those of the task in hand. */
export function nextTask(
  before: SessionTask | undefined,
  found: Pick<SessionTask, "matches" | "notes">,
  terms: number,
): SessionTask {
  if (!before || terms >= NEW_TASK_TERMS) return { ...found, spent: {} };
  // A question of its own must not go without its answer because the task has had some.
  const spent = found.matches.some(({ margin }) => margin >= 0) ? {} : before.spent;
  return {
    spent,
    matches: [...found.matches, ...before.matches].slice(0, MOST_MATCHES),
    notes: [...new Set([...found.notes, ...before.notes])].slice(0, MOST_MATCHES),
  };
}

/** After a compaction, the task may be given its matches again. */
export function forgetSpending(session: TaskSession): void {
  const task = taskIn(session);
  if (task) saveTask(session, { ...task, spent: {} });
}
