// The parts of the hook protocol that Claude Code, Codex and Gemini CLI have in common.

import type { HookEvent, ToolCall, ToolUse } from "../../../model/hook-event.ts";
import type { ClientHooks, Payload } from "./client-hooks.ts";
import { optionalText, requiredText } from "./payload.ts";
import { kedgeCall, outsideCall } from "./tool-use.ts";

/** The MCP server's unlisted tool, to which a client sends hooks. */
export const HOOK_TOOL = "hook";

type Speaker = Pick<HookEvent, "session" | "subagent" | "transcript">;

export function speakerOf(payload: Payload): Speaker {
  return {
    session: requiredText(payload, "session_id"),
    subagent: optionalText(payload, "agent_id"),
    transcript: optionalText(payload, "transcript_path") || undefined,
  };
}

/** A cleared session is a new one. */
export function startOf({ source }: Payload): { kind: "session-start"; source: "startup" | "resume" | "compact" } {
  return { kind: "session-start", source: source === "resume" || source === "compact" ? source : "startup" };
}

interface ToolReaders {
  toolCall(payload: Payload): ToolCall | undefined;
  toolUse(payload: Payload): ToolUse | undefined;
}

const PLAIN_EVENTS = new Map<string, "subagent-start" | "compaction" | "turn-end" | "session-end">([
  ["SubagentStart", "subagent-start"],
  ["PreCompact", "compaction"],
  ["Stop", "turn-end"],
  ["SessionEnd", "session-end"],
]);

/** The events that Codex and Copilot name as Claude Code does, apart from the prompt. */
export function usualEvent(
  event: string,
  payload: Payload,
  speaker: Speaker,
  tools: ToolReaders,
): HookEvent | undefined {
  if (event === "SessionStart") return { ...speaker, ...startOf(payload) };
  if (event === "PreToolUse") {
    const call = tools.toolCall(payload);
    return call && { ...speaker, kind: "before-tool", ...call };
  }
  if (event === "PostToolUse" || event === "PostToolUseFailure") {
    const use = tools.toolUse(payload);
    return use && { ...speaker, kind: "tool", ...use };
  }
  const kind = PLAIN_EVENTS.get(event);
  return kind && { ...speaker, kind };
}

/** For a tool named `mcp__<server>__<tool>`. */
export function mcpCall(tool: string, reply: unknown): ToolUse | undefined {
  if (!tool.startsWith("mcp__")) return undefined;
  return tool.startsWith("mcp__kedge__") ? kedgeCall(reply) : outsideCall(tool);
}

/** Nothing may be added: Codex discards an output that has a key it does not know. */
export const render: ClientHooks["render"] = (additionalContext, { hook_event_name: hookEventName }) =>
  JSON.stringify({ hookSpecificOutput: { hookEventName, additionalContext } });

/** How Claude Code and Codex are told to stop a call. */
export function denial(permissionDecisionReason: string, systemMessage: string, additionalContext?: string): string {
  const decision = { permissionDecision: "deny", permissionDecisionReason, additionalContext };
  return JSON.stringify({ systemMessage, hookSpecificOutput: { hookEventName: "PreToolUse", ...decision } });
}

export const renderWarning: NonNullable<ClientHooks["renderWarning"]> = (systemMessage, context, payload) =>
  JSON.stringify({ systemMessage, ...(context && JSON.parse(render(context, payload))) });
