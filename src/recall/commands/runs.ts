// The record of a project's routine tasks: each recent run of its tests, linter or build, and what came of it.

import type { Database } from "../../platform/sqlite/database.ts";

/** Older runs go, so that reading the record stays quick and old habits fade. */
const MOST_RUNS = 1000;
/** Every session's start pays for each row that it reads. */
const MOST_READ = 300;

/** Written in place of arguments that were not kept. */
export const ANY_ARGUMENTS = "…";

export type Purpose = "build" | "test" | "lint" | "format" | "typecheck" | "check" | "generate";

export interface TaskRun {
  agent: string;
  session: string;
  at_ms: number;
  purpose: Purpose;
  /** The task's name, the command up to that name, and all of it: `pytest`, `uv run pytest`, `uv run pytest -q`. */
  name: string;
  stem: string;
  command: string;
  folder: string;
  /** `gone`: there was no such program, script or target. */
  result: "worked" | "failed" | "gone";
  /** Text from outside cannot have chosen the command's words, or those of its stem. */
  is_trusted: number;
  is_stem_trusted: number;
}

/** One session's runs of one command that came out the same way. `at_ms` is the last of them. */
export type SessionRuns = Omit<TaskRun, "agent">;

/** A moment counts once: a forked or resumed session repeats its parent's records with their times. */
export function noteRuns(state: Database, runs: TaskRun[]): void {
  // Only hooks see what a subagent has read, so reading a run again does not make it trusted.
  const sql = `INSERT OR IGNORE INTO task_runs VALUES
    (:agent, :session, :purpose, :name, :stem, :command, :folder, :result, :at_ms, :is_trusted, :is_stem_trusted)`;
  for (const run of runs) state.run(sql, run);
  const oldest = `SELECT at_ms FROM task_runs ORDER BY at_ms DESC LIMIT 1 OFFSET ${MOST_RUNS}`;
  state.run(`DELETE FROM task_runs WHERE at_ms <= (${oldest})`);
}

/** The latest first. With `agent`, only its own. */
export function recentRuns(state: Database, agent?: string): SessionRuns[] {
  const sql = `SELECT session, purpose, name, stem, command, folder, result, max(at_ms) AS at_ms,
      max(is_trusted) AS is_trusted, max(is_stem_trusted) AS is_stem_trusted
    FROM task_runs WHERE agent = coalesce(?, agent) GROUP BY session, command, folder, result ORDER BY 8 DESC
    LIMIT ${MOST_READ}`;
  return state.all(sql, agent ?? null);
}
