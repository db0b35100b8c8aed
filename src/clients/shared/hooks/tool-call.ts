import type { ShellName, ToolCall } from "../../../model/hook-event.ts";
import { IS_WINDOWS } from "../../../platform/os/system.ts";
import { patchedFiles } from "../patch.ts";
import type { Payload } from "./client-hooks.ts";

/** The shell of a client that has one shell tool for every system, and does not say what runs it. */
export const systemShell = (): ShellName => (IS_WINDOWS ? "powershell" : undefined);

export function shellCall(command: string, cwd?: string, shell?: ShellName): ToolCall {
  return { command, ...(cwd && { cwd }), ...(shell && { shell }), writes: [] };
}

/** A model that repeats a call may give its arguments in another order. */
export function writeCall(file: string, args: Payload): ToolCall {
  const names = Object.keys(args).sort();
  return { writes: [file], change: JSON.stringify(names.map((name) => [name, args[name]])) };
}

export function patchCall(patch: string): ToolCall {
  return { writes: patchedFiles(patch), change: patch.trim() };
}
