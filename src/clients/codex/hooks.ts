// Translates Codex's hook payloads into Kedge's events.
import type { ToolCall, ToolUse } from "../../model/hook-event.ts";
import type { ClientHooks, Payload } from "../shared/hooks/client-hooks.ts";
import { denial, mcpCall, render, renderWarning, speakerOf, usualEvent } from "../shared/hooks/command-hooks.ts";
import { objectAt, optionalText, requiredText } from "../shared/hooks/payload.ts";
import { patchCall, shellCall, systemShell } from "../shared/hooks/tool-call.ts";
import { outsideCall, patchEdit, shellRun } from "../shared/hooks/tool-use.ts";
import { readHead } from "../shared/session-log/log-files.ts";
import { isApproval, isPlan } from "./plan-prompts.ts";

const OUTSIDE = /^(web_?(search|run)|read_mcp_resource)$/;
const TYPED_PATCH = /^(?:cd (?:[\w./-]+|"[\w ./-]+"|'[\w ./-]+') && )?apply_patch <<-? ?(['"]?)(\w+)\1$/;
/** A rollout names its source before the long instructions in its first record. */
const HEADER_BYTES = 4096;

/** Codex applies a patch that is typed alone in its shell, and fires this hook again for it as `apply_patch`. */
function isTypedPatch(command: string): boolean {
  const [opening = "", ...lines] = command.trimEnd().split("\n");
  const end = TYPED_PATCH.exec(opening)?.[2];
  return end !== undefined && lines.findIndex((line) => line.trim() === end) === lines.length - 1;
}

/** The payload's own `cwd` is the folder that the call names. */
function toolCall(payload: Payload): ToolCall | undefined {
  const tool = requiredText(payload, "tool_name");
  if (tool !== "Bash" && tool !== "apply_patch") return undefined;
  const command = requiredText(objectAt(payload, "tool_input"), "command");
  if (tool === "apply_patch") return patchCall(command);
  return isTypedPatch(command) ? undefined : shellCall(command, undefined, systemShell());
}

function toolUse(payload: Payload): ToolUse | undefined {
  const tool = requiredText(payload, "tool_name");
  const command = () => requiredText(objectAt(payload, "tool_input"), "command");
  // The payload has no exit code.
  if (tool === "Bash")
    return shellRun(command(), optionalText(payload, "tool_response") ?? "", undefined, undefined, systemShell());
  if (tool === "apply_patch") return patchEdit(command());
  return OUTSIDE.test(tool) ? outsideCall(tool) : mcpCall(tool, payload.tool_response);
}

export const codex: ClientHooks = {
  name: "codex",

  parse(payload) {
    const event = requiredText(payload, "hook_event_name");
    const speaker = { ...speakerOf(payload), mayBeUnrecorded: payload.transcript_path === null };
    // A subagent's events carry its parent's session, but its own session log.
    if (speaker.subagent) speaker.transcript = undefined;
    if (event !== "UserPromptSubmit") return usualEvent(event, payload, speaker, { toolCall, toolUse });
    if (speaker.subagent) return undefined;
    const text = requiredText(payload, "prompt");
    if (isPlan(text)) return { ...speaker, kind: "prompt", text, source: "plan", approvesPlan: true };
    return { ...speaker, kind: "prompt", text, ...(isApproval(text) && { approvesPlan: true }) };
  },

  // Codex drops a hook whose input names a missing field, so `agent_id` cannot be asked for. It is the thread's id.
  fromServerCall: (input, { callId, threadId }) =>
    callId === undefined ? { ...input, agent_id: threadId === input.session_id ? undefined : threadId } : undefined,

  isUnattended(payload) {
    const path = optionalText(payload, "transcript_path");
    // `codex exec --ephemeral` keeps no rollout, and shows only in that it has nobody to ask for approval.
    if (!path) return payload.transcript_path === null && payload.permission_mode === "bypassPermissions";
    const header = readHead(path, HEADER_BYTES);
    return /^[^\n]*"source":"exec"/.test(header ?? "");
  },

  render,
  // In code mode the reason is an exception, which the model's script may catch and drop. Context always arrives.
  renderStop: (reason, message) => denial(reason, message, reason),
  renderWarning,
};
