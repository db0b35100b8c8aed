// Learns from one more command of a session: the fixes that it completes, and the routine tasks that it ran.

import type { Command } from "../../model/hook-event.ts";
import { oneLine } from "../../model/text.ts";
import { isInside } from "../../platform/os/paths.ts";
import { afterFailure, afterSuccess, type Failure, type Fix } from "./find-fixes.ts";
import { overridesGuard } from "./overrides.ts";
import { type Folders, stepsOf } from "./steps.ts";
import { taskRunsIn } from "./task-runs.ts";

/** A longer command line is a script written for the moment. */
const COMMAND_CHARS = 2000;
const WRITES_FILE = /(?<!2)>/;

/** The part of `SessionProgress` that following commands needs. */
interface Progress {
  failures: Failure[];
  isExposed: boolean;
}

interface Learnt {
  fixes: Fix[];
  runs: ReturnType<typeof taskRunsIn>;
}

/** The session's own folder is used as the top if the project has moved since, or was on another machine. */
function foldersOf({ top, cwd }: Folders, command: Command): Folders {
  return { top: isInside(top, cwd) ? top : cwd, cwd: command.cwd ?? cwd };
}

/** Updates `progress.failures`. */
export function followCommand(
  progress: Progress,
  command: Command,
  session: Folders,
  redact: (text: string) => string,
): Learnt {
  const nothing = { fixes: [], runs: [] };
  if (command.text.length > COMMAND_CHARS) return nothing;
  const folders = foldersOf(session, command);
  const { steps, outcome } = stepsOf({ ...command, text: redact(command.text) }, folders);
  // An older release kept open failures in another form.
  const failures = progress.failures.filter((failure) => failure.mends);
  const overrides = (steps.length > 0 || WRITES_FILE.test(command.text)) && overridesGuard(oneLine(command.text));
  // Whatever works from here on may owe it to the override, which takes effect even if a later step fails.
  if (overrides && (outcome !== "failed" || steps.length > 1)) {
    progress.failures = [];
    return nothing;
  }
  if (outcome === "unknown" || steps.some(({ folder }) => folder && redact(folder) !== folder)) return nothing;
  const output = outcome === "failed" ? redact(command.output) : "";
  const followed = outcome === "failed" ? afterFailure(failures, steps, output) : afterSuccess(failures, steps);
  progress.failures = followed.failures;
  return overrides ? nothing : { fixes: followed.fixes, runs: taskRunsIn(steps, outcome, output, progress.isExposed) };
}
