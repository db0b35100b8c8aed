import { noteRuns, type TaskRun } from "../../recall/commands/runs.ts";
import { noteSighting } from "../../recall/fixes/sightings.ts";
import { Bars } from "../../store/erasure/bars.ts";
import type { Database } from "../../store/sqlite.ts";
import type { Storage } from "../../store/storage.ts";
import { isAllowed } from "../denied.ts";
import type { Finding } from "../finding.ts";

/** Counts the tasks that a session ran and the fixes that worked in it. Counting the same records again adds nothing. */
export function countCommands(storage: Storage, state: Database, runs: TaskRun[], findings: Finding[]): void {
  for (const { tags, agent, session, at } of findings.filter(({ type }) => type === "fix")) {
    const [error = "", remedy = ""] = tags;
    noteSighting(state, {
      error,
      remedy,
      agent,
      session: storage.redact(session).text,
      at_ms: at ? Date.parse(at) : Date.now(),
    });
  }
  if (runs.length === 0) return;
  const bars = new Bars(storage);
  const mayKeep = ({ command, stem }: TaskRun): boolean =>
    isAllowed(storage, command) && !bars.hasText(command) && !bars.hasText(stem) && bars.blank(command) === command;
  const session = storage.redact(runs[0]?.session ?? "").text;
  noteRuns(
    state,
    runs.filter(mayKeep).map((run) => ({ ...run, session })),
  );
}
