import type { Database } from "../../platform/sqlite/database.ts";
import { noteRuns, type TaskRun } from "../../recall/commands/runs.ts";
import { noteSighting } from "../../recall/fixes/sightings.ts";
import { PurgeBlocklist } from "../../store/erasure/index.ts";
import type { StoreEngine } from "../../store/index.ts";
import { isAllowed } from "../extract/denied.ts";
import type { Finding } from "../extract/finding.ts";

/** Counts the tasks that a session ran and the fixes that worked in it. Counting the same records again adds nothing. */
export function countCommands(engine: StoreEngine, state: Database, runs: TaskRun[], findings: Finding[]): void {
  for (const { tags, agent, session, at } of findings.filter(({ type }) => type === "fix")) {
    const [error = "", remedy = ""] = tags;
    noteSighting(state, {
      error,
      remedy,
      agent,
      session: engine.redact(session).text,
      at_ms: at ? Date.parse(at) : Date.now(),
    });
  }
  if (runs.length === 0) return;
  const blocklist = new PurgeBlocklist(engine);
  const mayKeep = ({ command, stem }: TaskRun): boolean =>
    isAllowed(engine, command) &&
    !blocklist.hasText(command) &&
    !blocklist.hasText(stem) &&
    blocklist.blank(command) === command;
  const session = engine.redact(runs[0]?.session ?? "").text;
  noteRuns(
    state,
    runs.filter(mayKeep).map((run) => ({ ...run, session })),
  );
}
