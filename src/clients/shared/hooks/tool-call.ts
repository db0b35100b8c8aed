import { inspect } from "node:util";
import type { ShellName, ToolCall } from "../../../model/hook-event.ts";
import { IS_WINDOWS } from "../../../platform/os/system.ts";
import { patchedFiles } from "../patch.ts";
import type { Payload } from "./client-hooks.ts";

/** The shell of a client that has one shell tool for every system, and does not say what runs it. */
export const systemShell = (): ShellName => (IS_WINDOWS ? "powershell" : undefined);

export function shellCall(command: string, cwd?: string, shell?: ShellName): ToolCall {
  return { command, ...(cwd && { cwd }), ...(shell && { shell }), writes: [] };
}

/** A model that repeats a call may give its arguments in another order. No depth of nesting may get it past a guard. */
export function writeCall(file: string, args: Payload): ToolCall {
  const whole = { depth: 8, maxArrayLength: null, maxStringLength: null, breakLength: Number.POSITIVE_INFINITY };
  return { writes: [file], change: inspect(args, { ...whole, sorted: true }) };
}

export function patchCall(patch: string): ToolCall {
  return { writes: patchedFiles(patch), change: patch.trim() };
}
