// Reads the session logs of Copilot's CLI. VS Code's own agent writes a subset of the same records, without results.

import { unlessSystemError } from "../../model/errors.ts";
import { type Fields, fieldsOf } from "../../model/fields.ts";
import type { Outcome } from "../shared/session-log/collector.ts";
import type { Span } from "../shared/session-log/json-lines.ts";
import { jsonLinesReader } from "../shared/session-log/json-lines-reader.ts";
import { objectsIn, scalars, textOf } from "../shared/session-log/record-fields.ts";
import { shortHash } from "../shared/session-log/short-hash.ts";
import type { Step } from "../shared/session-log/stepper.ts";
import { readResponse } from "./log-answers.ts";
import { VS_CODE_SUBAGENT } from "./log-tail.ts";
import { cliLogs, folderOfVsCodeLog, headOf, vsCodeLogs } from "./places.ts";
import { type Action, actionOf, shellResult } from "./tools.ts";
import { commentIn, isCommand, isUsersMessage } from "./typed.ts";

interface State {
  /** The record of what the prompt hook was last given. */
  hooked: Span | undefined;
  /** The hash of the words with which a stop hook has sent the agent on. */
  feedback: string | undefined;
  /** The calls whose commands are still running, each with the id of its shell. */
  running: [shell: string, call: Span][];
  /** VS Code's subagents that are at work: the hashes of each one's call and task. Their records are not marked. */
  delegated: [call: string, task: string][];
}

const MOST_OPEN = 16;
const BOOKKEEPING =
  /^(?:abort$|(?:session|assistant|tool|tool_search|external_tool|hook|system|subagent|skill|permission|model|mcp)\.)/;
const PROMPT_MODE = /^[^\n]{0,200} running in non-interactive mode/;

const hashOf = (text: unknown): string => shortHash(textOf(text)?.trim() ?? "");
const actionIn = (call: Fields): Action =>
  actionOf(textOf(call.toolName) ?? "", call.arguments, textOf(call.mcpServerName));

function readPrompt(record: Fields, { out, state, reread }: Step<State>): Outcome {
  const { content, transformedContent } = fieldsOf(record.data);
  if (typeof content !== "string") return "failed";
  if (state.delegated?.some(([, task]) => task === hashOf(content))) return "understood";
  const hooked = state.hooked && textOf(fieldsOf(fieldsOf(reread(state.hooked).data).input).prompt);
  const isTyped = isUsersMessage(record) && state.feedback !== hashOf(content);
  Object.assign(state, { hooked: undefined, feedback: undefined, delegated: undefined });
  const isExpanded = isCommand(content) && textOf(transformedContent)?.includes(content) === false;
  if (isTyped) out.prompt(content, isExpanded ? { source: "template" } : {});
  // The prompt hook may have taken a template, or another tool's stop hook, for the user. What it kept is taken back.
  if (hooked && !(isTyped && hooked.includes(content))) out.rewind([{ type: "prompt", text: hooked, at: out.at }]);
  return "understood";
}

/** The record that began a call. The one that ends it gives only its id. */
function startOf(id: string, step: Step<State>): Span | undefined {
  for (const [{ type, data }, span] of step.recordsBefore(id))
    if (type === "tool.execution_start" && fieldsOf(data).toolCallId === id) return span;
  return undefined;
}

function readCommand(call: Span, result: unknown, { out, state, reread }: Step<State>): void {
  const action = actionIn(fieldsOf(reread(call).data));
  if (action.kind !== "shell") return;
  const { output, failed, runningIn } = shellResult(textOf(fieldsOf(result).content) ?? "");
  out.command(action.command, output, failed, undefined, action.shell);
  if (runningIn) state.running = [...(state.running ?? []), [runningIn, call] as [string, Span]].slice(-MOST_OPEN);
}

function readResult({ toolCallId: id, success, result, isUserRequested }: Fields, step: Step<State>): Outcome {
  const { out, state } = step;
  if (typeof id !== "string" || !id) return "failed";
  state.delegated &&= state.delegated.filter(([call]) => call !== hashOf(id));
  const call = success && !isUserRequested ? startOf(id, step) : undefined;
  if (!call) return "understood";
  const action = actionIn(fieldsOf(step.reread(call).data));
  if (action.kind === "shell") readCommand(call, result, step);
  else if (action.kind === "read") out.read(action.path);
  else if (action.kind === "edit") for (const file of action.files) out.edit(file);
  else if (action.kind === "shell-output" && shellResult(textOf(fieldsOf(result).content) ?? "").failed !== undefined) {
    const ended = state.running?.findLast(([shell]) => shell === action.shellId);
    state.running &&= state.running.filter(([shell]) => shell !== action.shellId);
    if (ended) readCommand(ended[1], result, step);
  }
  return "understood";
}

/** Outside text is noted as the call starts, because the line with its result may be too large to read. */
function readCall(call: Fields, { out, state }: Step<State>): Outcome {
  const { toolName, toolCallId } = call;
  if (typeof toolName !== "string") return "failed";
  const action = actionIn(call);
  if (action.kind === "outside") out.outside(toolName, action.server);
  if (toolName !== VS_CODE_SUBAGENT) return "understood";
  const task: [string, string] = [hashOf(toolCallId), hashOf(fieldsOf(call.arguments).prompt)];
  state.delegated = [...(state.delegated ?? []), task].slice(-MOST_OPEN);
  return "understood";
}

function translate(record: Fields, step: Step<State>): Outcome {
  const { out, state } = step;
  const type = textOf(record.type) ?? "";
  const data = fieldsOf(record.data);
  // Hooks capture VS Code's turns without their times, and an import must know them for the same turns.
  if (out.facts.meta?.vscodeVersion) out.at = undefined;
  const comment = commentIn(record);
  if (comment !== undefined) {
    out.prompt(comment, { isMidTurn: true });
    return "understood";
  }
  if (type === "tool.execution_start") return readCall(data, step);
  // Of a subagent, only what it has read counts, since it reports to its parent.
  if (record.agentId || data.parentToolCallId) return "understood";
  switch (type) {
    case "user.message":
      return readPrompt(record, step);
    case "assistant.message":
      if (typeof data.content !== "string") return "failed";
      if (!state.delegated?.length) out.reply(data.content);
      break;
    case "session.task_complete":
      out.reply(textOf(data.summary) ?? "");
      break;
    case "tool.execution_complete":
      return readResult(data, step);
    case "human_response.recorded":
      readResponse(data, out);
      return "understood";
    case "system.message":
      out.facts.isUnattended ||= PROMPT_MODE.test(textOf(data.content) ?? "");
      break;
    case "system.notification":
      state.hooked = undefined;
      break;
    case "hook.start":
      if (data.hookType === "userPromptSubmitted" && !fieldsOf(data.input).agentId) state.hooked = step.span;
      break;
    case "hook.end":
      if (data.hookType === "agentStop") state.feedback = hashOf(fieldsOf(data.output).reason);
  }
  return BOOKKEEPING.test(type) ? "understood" : "unknown";
}

export const copilot = jsonLinesReader<State>({
  name: "copilot",

  factsIn({ type, data }, path) {
    if (type !== "session.start") return undefined;
    const start = fieldsOf(data);
    const { cwd, branch } = fieldsOf(start.context);
    return {
      id: textOf(start.sessionId),
      cwd: textOf(cwd) ?? folderOfVsCodeLog(path),
      branch: textOf(branch),
      isSubagent: start.detachedFromSpawningParentSessionId !== undefined,
      meta: scalars(start, ["copilotVersion", "vscodeVersion"]),
    };
  },

  folderIn({ type, data, agentId }) {
    if (agentId) return undefined;
    if (type === "session.resume") return textOf(fieldsOf(fieldsOf(data).context).cwd);
    return type === "session.context_changed" ? textOf(fieldsOf(data).cwd) : undefined;
  },

  translate,

  endsTurn: ({ type, data }) => type === "assistant.message" && objectsIn(fieldsOf(data).toolRequests).length === 0,

  salvage(ends, { out }) {
    const type = /^\{"type":"([\w.]+)"/.exec(ends)?.[1];
    const mayBePrompt = (type ?? "user.message") === "user.message" && !/"agentId":|"delivery":"steering"/.test(ends);
    if (type && mayBePrompt) out.unreadPrompt();
    return mayBePrompt;
  },

  candidates(folders, user) {
    // The logs of all projects lie together, so one that names no folder must not pass for this project's.
    const named = cliLogs(user).filter((path) => unlessSystemError(() => headOf(path).includes('"cwd":')) ?? true);
    return [...named, ...vsCodeLogs(folders, user)];
  },
});
