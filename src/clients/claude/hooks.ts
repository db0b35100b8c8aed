// Translates Claude Code's hook payloads into Kedge's events, and copes with editors that run the same hooks.
import type { ShellName, ToolCall, ToolUse } from "../../model/hook-event.ts";
import { borrowedEvent, isFromCopilot } from "../copilot/claude-hooks.ts";
import type { ClientHooks, Payload } from "../shared/hooks/client-hooks.ts";
import { denial, mcpCall, render, renderWarning, speakerOf, usualEvent } from "../shared/hooks/command-hooks.ts";
import { objectAt, optionalText, requiredText } from "../shared/hooks/payload.ts";
import { shellCall, writeCall } from "../shared/hooks/tool-call.ts";
import { fileEdit, fileRead, outsideCall, planReview, shellRun } from "../shared/hooks/tool-use.ts";
import { readTail } from "../shared/session-log/log-files.ts";
import { parseFields } from "../shared/session-log/record-fields.ts";
import { isPlan, isProgram, lastRefusalComments, openingPlan, TAIL_BYTES } from "./log-typed.ts";
import { shellOf } from "./shell.ts";

const OUTSIDE = /^(WebFetch|WebSearch|ReadMcpResourceTool)$/;
const SHELLS = /^(?:Bash|PowerShell)$/;
const EDITS = /^(?:\w*Edit|Write)$/;
const EXIT_LINE = /^Exit code \d+\n?/;

function shellUse(payload: Payload, command: string, shell: ShellName): ToolUse {
  const error = optionalText(payload, "error");
  // An error with no exit code is a refusal or an interruption, which says nothing of the command.
  if (error !== undefined) {
    const failed = (EXIT_LINE.test(error) && !payload.is_interrupt) || undefined;
    return shellRun(command, error.replace(EXIT_LINE, ""), failed, undefined, shell);
  }
  const { stdout, stderr, interrupted, backgroundTaskId } = objectAt(payload, "tool_response");
  const output = [stdout, stderr].filter((text) => text && typeof text === "string").join("\n");
  return shellRun(command, output, interrupted || backgroundTaskId ? undefined : false, undefined, shell);
}

function toolCall(payload: Payload): ToolCall | undefined {
  const tool = requiredText(payload, "tool_name");
  const input = objectAt(payload, "tool_input");
  if (SHELLS.test(tool)) return shellCall(requiredText(input, "command"), undefined, shellOf(tool));
  // Monitor runs a command in the background, unless it is given something else to watch.
  if (tool === "Monitor") return typeof input.command === "string" ? shellCall(input.command) : undefined;
  const file = optionalText(input, "file_path") ?? optionalText(input, "notebook_path");
  return EDITS.test(tool) && file ? writeCall(file, input) : undefined;
}

function toolUse(payload: Payload): ToolUse {
  const tool = requiredText(payload, "tool_name");
  const input = objectAt(payload, "tool_input");
  if (OUTSIDE.test(tool)) return outsideCall(tool);
  if (SHELLS.test(tool)) return shellUse(payload, requiredText(input, "command"), shellOf(tool));
  // A plan that is turned down fires no hook. A teammate's goes to another agent.
  if (tool === "ExitPlanMode") return planReview(!objectAt(payload, "tool_response").awaitingLeaderApproval);
  const file = optionalText(input, "file_path") ?? optionalText(input, "notebook_path");
  const hasEdited = EDITS.test(tool) && payload.error === undefined;
  return mcpCall(tool, payload.tool_response) ?? (hasEdited ? fileEdit(file) : fileRead(file));
}

/**
 * Claude Code sets both variables afresh for its hooks, so neither is inherited. Older versions set only the entry
 * point.
 */
function isUnattended({
  CLAUDE_CODE_SESSION_ATTENDED: attended,
  CLAUDE_CODE_ENTRYPOINT: entrypoint,
}: NodeJS.ProcessEnv): boolean {
  return attended ? attended === "0" : isProgram(entrypoint);
}

/** Every value comes as text: an object as JSON, and a missing field empty. */
function fromServerCall(input: Payload, meta: Payload): Payload | undefined {
  if ("claudecode/toolUseId" in meta) return undefined;
  const decoded = (field: string): unknown => parseFields(optionalText(input, field) ?? "") ?? input[field];
  return {
    ...input,
    agent_id: input.agent_id || undefined,
    error: input.hook_event_name === "PostToolUseFailure" ? input.error : undefined,
    is_interrupt: input.is_interrupt === "true",
    ...("tool_name" in input && { tool_input: decoded("tool_input"), tool_response: decoded("tool_response") }),
  };
}

/** As the session log records a hook that found Kedge's server down, or too old to have the tool. */
const SERVER_FAILURE =
  /"type":"hook_non_blocking_error",[^\n]{0,300}"stderr":"(?:MCP server 'kedge' not connected|[^"]{0,40}Tool hook not found)/;

function hasShownFailure(sessionLog: string): boolean {
  const tail = readTail(sessionLog, TAIL_BYTES);
  return SERVER_FAILURE.test(tail?.toString() ?? "");
}

export const claude: ClientHooks = {
  name: "claude",

  parse(payload, env = {}) {
    // Cursor runs Claude Code's hooks as well as its own.
    if (payload.cursor_version !== undefined) return undefined;
    if (isFromCopilot(payload, env)) return borrowedEvent(payload, env);
    const event = requiredText(payload, "hook_event_name");
    // `--no-session-persistence` needs `-p`, and its hooks still name a session log.
    const speaker = { ...speakerOf(payload), mayBeUnrecorded: isUnattended(env) };
    if (event !== "UserPromptSubmit") return usualEvent(event, payload, speaker, { toolCall, toolUse });
    const text = requiredText(payload, "prompt");
    // A background subagent's end arrives as a prompt, and no field says so.
    if (text.startsWith("<task-notification>")) return undefined;
    return { ...speaker, kind: "prompt", text, ...(isPlan(text) && { source: "plan", approvesPlan: true }) };
  },

  fromServerCall,
  hasShownFailure,
  isUnattended: (_, env) => isUnattended(env),
  openingPlan,
  typedMidTurn: lastRefusalComments,
  render,
  renderStop: denial,
  renderWarning,
};
