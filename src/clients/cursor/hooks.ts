import type { ToolUse } from "../../model/hook-event.ts";
import type { ClientHooks, Payload } from "../shared/hooks/client-hooks.ts";
import { objectAt, optionalText, requiredText } from "../shared/hooks/payload.ts";
import { fileEdit, fileRead, kedgeCall, outsideCall, shellRun } from "../shared/hooks/tool-use.ts";
import { parseFields } from "../shared/session-log/record-fields.ts";
import { isApproval } from "./plan-prompts.ts";

const OUTSIDE = /^(MCP:|Web(Fetch|Search)$|FetchMcpResource$)/;
/** Cursor's name for an MCP tool leaves out its server. */
const KEDGE_TOOL = /^MCP:(remember|recall|show|map|confirm|forget)$/;

function shellUse(payload: Payload, command: string): ToolUse {
  const error = optionalText(payload, "error_message");
  if (error !== undefined) {
    return shellRun(command, error, (payload.failure_type === "error" && !payload.is_interrupt) || undefined);
  }
  const said = requiredText(payload, "tool_output");
  const { exitCode, stdout, stderr, output } = parseFields(said) ?? { output: said };
  const failed = typeof exitCode === "number" ? exitCode !== 0 : undefined;
  return shellRun(
    command,
    [stdout ?? output, stderr].filter((text) => text && typeof text === "string").join("\n"),
    failed,
  );
}

function toolUse(payload: Payload): ToolUse {
  const tool = requiredText(payload, "tool_name");
  const input = objectAt(payload, "tool_input");
  if (KEDGE_TOOL.test(tool)) return kedgeCall(payload.tool_output);
  if (OUTSIDE.test(tool)) return outsideCall(tool);
  if (tool === "Shell") {
    const use = shellUse(payload, requiredText(input, "command"));
    const cwd = optionalText(input, "working_directory");
    return cwd && use.command ? { ...use, command: { ...use.command, cwd } } : use;
  }
  return fileRead(optionalText(input, "file_path") ?? optionalText(input, "path"));
}

export const cursor: ClientHooks = {
  name: "cursor",
  // Its session logs hold no tool results.
  isJournalled: true,

  parse(payload) {
    const event = requiredText(payload, "hook_event_name");
    const speaker = {
      session: optionalText(payload, "conversation_id") || requiredText(payload, "session_id"),
      transcript: optionalText(payload, "transcript_path"),
    };
    switch (event) {
      case "sessionStart":
        return { ...speaker, kind: "session-start", source: "startup" };
      case "beforeSubmitPrompt": {
        const text = requiredText(payload, "prompt");
        return { ...speaker, kind: "prompt", text, ...(isApproval(text) && { approvesPlan: true }) };
      }
      case "postToolUse":
        return { ...speaker, kind: "tool", ...toolUse(payload) };
      case "postToolUseFailure":
        return { ...speaker, kind: "tool", ...toolUse(payload), mayGoUnheard: true };
      case "afterFileEdit":
        return { ...speaker, kind: "tool", ...fileEdit(requiredText(payload, "file_path")), mayGoUnheard: true };
      case "afterAgentResponse":
        return { ...speaker, kind: "reply", text: requiredText(payload, "text") };
      case "preCompact":
        return { ...speaker, kind: "compaction" };
      case "stop":
        return { ...speaker, kind: "turn-end" };
      case "sessionEnd":
        return { ...speaker, kind: "session-end" };
      default:
        return undefined;
    }
  },

  isUnattended: (payload) => payload.is_background_agent === true,

  render: (context, { hook_event_name: event }) =>
    JSON.stringify({ ...(event === "beforeSubmitPrompt" && { continue: true }), additional_context: context }),
};
