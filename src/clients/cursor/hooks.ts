// Translates Cursor's hook payloads into Kedge's events.
import type { ToolCall, ToolUse } from "../../model/hook-event.ts";
import type { ClientHooks, Payload } from "../shared/hooks/client-hooks.ts";
import { objectAt, optionalText, requiredText } from "../shared/hooks/payload.ts";
import { patchCall, shellCall, systemShell, writeCall } from "../shared/hooks/tool-call.ts";
import { fileEdit, fileRead, kedgeCall, outsideCall, shellRun } from "../shared/hooks/tool-use.ts";
import { parseFields } from "../shared/session-log/record-fields.ts";
import { isApproval } from "./plan-prompts.ts";

const EDITS = /^(Write|StrReplace|Delete|EditNotebook)$/;
const OUTSIDE = /^(MCP:|Web(Fetch|Search)$|FetchMcpResource$)/;
/** Cursor's name for an MCP tool leaves out its server. */
const KEDGE_TOOL = /^MCP:(remember|recall|show|map|confirm|forget)$/;

function shellUse(payload: Payload, input: Payload): ToolUse {
  const [command, cwd] = [requiredText(input, "command"), optionalText(input, "working_directory")];
  const error = optionalText(payload, "error_message");
  if (error !== undefined) {
    return shellRun(
      command,
      error,
      (payload.failure_type === "error" && !payload.is_interrupt) || undefined,
      cwd,
      systemShell(),
    );
  }
  const said = requiredText(payload, "tool_output");
  const { exitCode, stdout, stderr, output } = parseFields(said) ?? { output: said };
  const failed = typeof exitCode === "number" ? exitCode !== 0 : undefined;
  return shellRun(
    command,
    [stdout ?? output, stderr].filter((text) => text && typeof text === "string").join("\n"),
    failed,
    cwd,
    systemShell(),
  );
}

/** Cursor documents the input of Shell alone, so a path is looked for under each name that its session logs use. */
function toolCall(payload: Payload): ToolCall | undefined {
  const tool = requiredText(payload, "tool_name");
  const { explanation: _, ...input } = objectAt(payload, "tool_input");
  if (tool === "Shell")
    return shellCall(requiredText(input, "command"), optionalText(input, "working_directory"), systemShell());
  if (tool === "ApplyPatch") return patchCall(optionalText(payload, "tool_input") ?? Object.values(input).join("\n"));
  if (!EDITS.test(tool)) return undefined;
  const file = optionalText(input, "path") ?? optionalText(input, "target_notebook");
  return writeCall(file ?? requiredText(input, "file_path"), input);
}

function toolUse(payload: Payload): ToolUse {
  const tool = requiredText(payload, "tool_name");
  const input = objectAt(payload, "tool_input");
  if (KEDGE_TOOL.test(tool)) return kedgeCall(payload.tool_output);
  if (OUTSIDE.test(tool)) return outsideCall(tool);
  if (tool === "Shell") return shellUse(payload, input);
  return fileRead(optionalText(input, "file_path") ?? optionalText(input, "path"));
}

export const cursor: ClientHooks = {
  name: "cursor",

  parse(payload) {
    const event = requiredText(payload, "hook_event_name");
    const speaker = {
      session: optionalText(payload, "conversation_id") || requiredText(payload, "session_id"),
      transcript: optionalText(payload, "transcript_path"),
      // Its session logs hold no tool results.
      isJournalled: true,
    };
    switch (event) {
      case "sessionStart":
        return { ...speaker, kind: "session-start", source: "startup" };
      case "beforeSubmitPrompt": {
        const text = requiredText(payload, "prompt");
        return { ...speaker, kind: "prompt", text, ...(isApproval(text) && { approvesPlan: true }) };
      }
      case "preToolUse": {
        const call = toolCall(payload);
        return call && { ...speaker, kind: "before-tool", ...call, mayGoUnheard: true };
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
  renderStop: (reason, message) => JSON.stringify({ permission: "deny", agent_message: reason, user_message: message }),
};
