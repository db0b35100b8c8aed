// Tests a tool call, before it runs, against guards.
import { pathMatcher } from "../../code/path-patterns.ts";
import { KedgeError } from "../../model/errors.ts";
import type { ToolCall } from "../../model/hook-event.ts";
import type { Guard } from "../../model/schemas/rule.ts";
import { resolveLocal } from "../../platform/os/paths.ts";
import { realPath, workTrees } from "../../store/home/index.ts";
import { commandMatcher } from "./command-pattern.ts";
import { Budget } from "./shell/budget.ts";
import { Files } from "./shell/files.ts";
import { walkShell } from "./shell/walk.ts";

/** What a call would do, as far as can be told before it runs. */
export interface Effects {
  /** Each program that it would start, with its arguments. A NUL stands for what cannot be told. */
  runs: string[][];
  /** The files that it would write, move or delete, from the top of their work tree. A `*` stands for what cannot be told. */
  writes: string[];
}

/**
 * `cwd` is the folder in which the call starts, and `top` is the project's.
 * Throws `TOO_LARGE` for a command that is past the limits.
 */
export function effectsOf(call: Pick<ToolCall, "command" | "shell" | "writes">, cwd: string, top: string): Effects {
  const files = new Files(workTrees(realPath(top)), new Budget());
  const start = cwd === top ? files.top : realPath(cwd);
  for (const file of call.writes) files.write(resolveLocal(start, file));
  const runs = call.command ? walkShell(call.command, start, files, call.shell) : [];
  return { runs, writes: [...files.changed] };
}

/** For a call that has already run. One that is past the limits has none, as the hook before it let it through. */
export function pastEffectsOf(...call: Parameters<typeof effectsOf>): Effects {
  try {
    return effectsOf(...call);
  } catch (error) {
    if (error instanceof KedgeError) return { runs: [], writes: [] };
    throw error;
  }
}

/** Gives the command or path of the guard that the effects meet, if any does. */
export function guardMatcher({ commands, paths }: Guard): (effects: Effects) => string | undefined {
  const lines = commands.map((words) => ({ words, matches: commandMatcher(words) }));
  const globs = paths.map((glob) => ({ glob, matches: pathMatcher(glob) }));
  return ({ runs, writes }) =>
    lines.find(({ matches }) => runs.some(matches))?.words ?? globs.find(({ matches }) => writes.some(matches))?.glob;
}
