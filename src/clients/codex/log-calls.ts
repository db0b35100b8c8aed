// Pieces Codex's commands together where its log has only a call, its output, and the polls that follow a slow one.
import { type Fields, fieldsOf } from "../../model/fields.ts";
import type { ShellName } from "../../model/hook-event.ts";
import { programName } from "../../model/shell.ts";
import { systemShell } from "../shared/hooks/tool-call.ts";
import { patchedFiles } from "../shared/patch.ts";
import type { Span } from "../shared/session-log/json-lines.ts";
import { objectsIn, parseFields, textOf } from "../shared/session-log/record-fields.ts";
import { shortHash } from "../shared/session-log/short-hash.ts";
import type { Step } from "../shared/session-log/stepper.ts";
import { type CommandResult, callsInScript, printedResult, scriptResult } from "./log-scripts.ts";

/** A call whose commands have not been emitted as events yet. */
interface Run {
  call: Span;
  outputs: Span[];
  hashes: string[];
  /** The call whose output comes next. */
  awaits?: string | undefined;
  /** The script that is still running. */
  cell?: string | undefined;
  process?: string | undefined;
  /** The last output said that the command goes on. A script need not print whether it does. */
  isRunning?: boolean;
}

export interface CallState {
  runs: Run[];
  /**
   * Hashes of this turn's last commands that were emitted from their calls. Codex's own events for them may still come.
   */
  told: string[];
}

const MAX_RUNS = 16;
const MAX_OUTPUTS = 8;
const SHELL_TOOL = /^(exec_command|shell|shell_command|container\.exec)$/;
const HEADING = /^((?:Chunk ID:|Exit code:|Wall time|Script ).*?\n)Output:\n?/s;

/** A command's text, without the shell that ran it. */
export function commandOf(command: unknown): string | undefined {
  if (!Array.isArray(command)) return textOf(command);
  const words = command.map(textOf);
  return /^(-l?c|-Command|\/c)$/.test(words.at(-2) ?? "") ? words.at(-1) : words.join(" ");
}

/** An event names the shell that ran its command. A call holds only the text. */
export function shellOf(command: unknown): ShellName {
  if (!Array.isArray(command)) return systemShell();
  return /^(?:pwsh|powershell)$/i.test(programName(textOf(command[0]) ?? "")) ? "powershell" : undefined;
}

function requestOf(call: Fields): { commands: string[]; calls?: number; process?: unknown; cell?: unknown } {
  if (call.name === "exec") return callsInScript(textOf(call.input) ?? "");
  const input = parseFields(textOf(call.arguments) ?? "") ?? fieldsOf(call.action);
  if (call.name === "wait") return { commands: [], cell: input.cell_id };
  if (call.name === "write_stdin") return { commands: [], process: input.session_id };
  const isShell = call.type === "local_shell_call" || SHELL_TOOL.test(textOf(call.name) ?? "");
  const command = isShell && commandOf(input.cmd ?? input.command);
  return { commands: command ? [command] : [] };
}

/** Undefined if the call was refused, or its script broke: nothing says that a command ran. */
function resultOf({ output }: Fields): (CommandResult & { cell?: string | undefined; printed?: string[] }) | undefined {
  const [first = "", ...rest] =
    typeof output === "string" ? [output] : objectsIn(output).flatMap(({ text }) => textOf(text) ?? []);
  const [whole, heading] = HEADING.exec(first) ?? [];
  if (!whole || !heading) {
    const { output: text, metadata } = parseFields(first) ?? {};
    const { exit_code } = fieldsOf(metadata);
    return typeof exit_code === "number" ? { output: textOf(text) ?? "", exitCode: exit_code } : undefined;
  }
  const body = first.slice(whole.length);
  if (heading.startsWith("Script failed")) return undefined;
  if (heading.startsWith("Script ")) {
    const printed = body ? [body, ...rest] : rest;
    return { ...scriptResult(printed), printed, cell: /cell ID (\S+)/.exec(heading)?.[1] };
  }
  const code = /^(?:Exit code:|Process exited with code) (-?\d+)/m.exec(heading)?.[1];
  return { output: body, exitCode: code ? Number(code) : undefined, process: /session ID (\d+)/.exec(heading)?.[1] };
}

/** The folder that a call's command at this index was to run in. */
function folderOf(call: Fields, index: number): string | undefined {
  const request = textOf(call.input ?? call.arguments) ?? "";
  const folders = [...request.matchAll(/\bworkdir"? ?: ?"([^"]+)"/g)].map(([, path]) => path?.replaceAll("\\\\", "\\"));
  return folders[index] ?? folders[0];
}

function emitRun(run: Run, { out, state, reread }: Step<CallState>): void {
  const call = fieldsOf(reread(run.call).payload);
  const results = run.outputs.flatMap((span) => resultOf(fieldsOf(reread(span).payload)) ?? []);
  const last = results.at(-1);
  if (!last) return;
  if (call.name === "apply_patch" && last.exitCode === 0) {
    for (const path of patchedFiles(textOf(call.input) ?? "")) out.edit(path);
  }
  const { commands, calls = 1 } = requestOf(call);
  const printed = results.flatMap((result) => result.printed ?? []).flatMap((piece) => printedResult(piece) ?? []);
  const joined = { ...last, output: results.map(({ output }) => output).join("") };
  // What several calls printed can be shared out only if each result was printed whole.
  const shares = calls === 1 ? [joined] : printed.length === calls && commands.length === calls ? printed : [];
  for (const [index, command] of commands.entries()) {
    const { output = "", exitCode } = shares[index] ?? {};
    // A paginated rollout gives the command an event of its own when it ends, and that has the exit code.
    if (exitCode === undefined && out.facts.meta?.history_mode === "paginated") continue;
    out.command(
      command,
      output,
      exitCode === undefined ? undefined : exitCode !== 0,
      folderOf(call, index),
      systemShell(),
    );
    state.told = [...(state.told ?? []).slice(1 - MAX_RUNS), shortHash(command)];
  }
}

function emitRuns(step: Step<CallState>, isDue: (run: Run) => boolean): void {
  const runs = step.state.runs ?? [];
  step.state.runs = runs.filter((run) => !isDue(run));
  for (const run of runs.filter(isDue)) emitRun(run, step);
}

/** The agent has gone on to other work, so a command that was not said to be running is over. */
export const emitFinished = (step: Step<CallState>): void => emitRuns(step, (run) => !run.awaits && !run.isRunning);

/** At a turn's end, what still runs is emitted as far as it got. */
export function emitAll(step: Step<CallState>): void {
  emitRuns(step, () => true);
  step.state.told = [];
}

export function readCall(call: Fields, step: Step<CallState>): void {
  const { state, span } = step;
  const awaits = textOf(call.call_id);
  const { commands, process, cell } = requestOf(call);
  const isSame = (id: string | undefined, asked: unknown) => id !== undefined && (id === asked || Number(id) === asked);
  const polled = state.runs?.find((run) => isSame(run.cell, cell) || isSame(run.process, process));
  if (polled && commands.length === 0) polled.awaits = awaits;
  else emitFinished(step);
  if (commands.length === 0 && call.name !== "apply_patch") return;
  const run = { call: span, outputs: [], hashes: commands.slice(0, MAX_RUNS).map(shortHash), awaits };
  state.runs = [...(state.runs ?? []).slice(1 - MAX_RUNS), run];
}

export function readOutput(output: Fields, step: Step<CallState>): void {
  const run = step.state.runs?.find(({ awaits }) => awaits !== undefined && awaits === output.call_id);
  if (!run) return;
  const result = resultOf(output);
  // Of a long run, the start and the end are kept.
  if (run.outputs.length === MAX_OUTPUTS) run.outputs.splice(MAX_OUTPUTS / 2, 1);
  if (result?.output || result?.exitCode !== undefined || run.outputs.length === 0) run.outputs.push(step.span);
  run.awaits = undefined;
  run.cell = result?.cell;
  run.process = result?.process ?? run.process;
  run.isRunning = Boolean(result?.cell ?? result?.process);
  if (!run.isRunning && (!run.process || result?.exitCode !== undefined)) emitRuns(step, (other) => other === run);
}

/** Codex's event is the better record, so its call is dropped. False if the command has been emitted from its call. */
export function claimForEvent({ state }: Step<CallState>, id: unknown, command?: string): boolean {
  const hash = shortHash(command ?? "");
  const { runs = [], told = [] } = state;
  const run = runs.find(({ awaits }) => awaits && awaits === id) ?? runs.find(({ hashes }) => hashes.includes(hash));
  if (run) state.runs = runs.filter((other) => other !== run);
  else if (told.includes(hash)) state.told = told.toSpliced(told.indexOf(hash), 1);
  return run !== undefined || !told.includes(hash);
}
