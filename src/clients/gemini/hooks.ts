import type { ToolUse } from "../../model/hook-event.ts";
import { LIMITS } from "../../model/limits.ts";
import type { ClientHooks, Payload } from "../shared/hooks/client-hooks.ts";
import { render, renderWarning, speakerOf, startOf } from "../shared/hooks/command-hooks.ts";
import { objectAt, optionalText, requiredText } from "../shared/hooks/payload.ts";
import { fileEdit, fileRead, kedgeCall, outsideCall, shellRun } from "../shared/hooks/tool-use.ts";
import { givenPrompt, typedCommand } from "./prompt-origin.ts";

const OUTSIDE = /^(web_fetch|google_web_search|read_mcp_resource|mcp_.*)$/;
const START_CONTEXT = /^(?:<hook_context>.*?<\/hook_context>\s*)+/s;
const SHELL_OPENING = /^(?:<untrusted_context>\n)?(?:Output: (?:\(empty\))?)?/;
/** The lines that follow a command's own output. */
const SHELL_NOTE = /^(?:Exit Code: |Signal: |Background PIDs: |Process Group PGID: |<\/untrusted_context>$)/;

function shellUse(input: Payload, response: Payload): ToolUse {
  const lines = (optionalText(response, "llmContent") ?? "").replace(SHELL_OPENING, "").split("\n");
  const notes = lines.splice(lines.findLastIndex((line) => !SHELL_NOTE.test(line)) + 1);
  const exited = notes.some((note) => /^Exit Code: (?!0$)/.test(note));
  const isCutShort = response.error || input.is_background || notes.some((note) => note.startsWith("Signal: "));
  return shellRun(requiredText(input, "command"), lines.join("\n"), exited || (isCutShort ? undefined : false));
}

function toolUse(payload: Payload): ToolUse {
  const tool = requiredText(payload, "tool_name");
  const input = objectAt(payload, "tool_input");
  const response = objectAt(payload, "tool_response");
  const server = optionalText(objectAt(payload, "mcp_context"), "server_name");
  if (server === "kedge") return kedgeCall(response.llmContent);
  if (payload.mcp_context || OUTSIDE.test(tool)) return outsideCall(tool, server);
  if (tool === "run_shell_command") return shellUse(input, response);
  const file = optionalText(input, "file_path");
  return (tool === "replace" || tool === "write_file") && !response.error ? fileEdit(file) : fileRead(file);
}

/** Under `-p` the client puts a start's context before the prompt, and then no longer sees a `/command` there. */
const runsCommand = (): boolean => givenPrompt()?.startsWith("/") === true;

export const gemini: ClientHooks = {
  name: "gemini",
  contextBytes: LIMITS.wideContextBytes,

  parse(payload) {
    const event = requiredText(payload, "hook_event_name");
    const speaker = speakerOf(payload);
    switch (event) {
      case "SessionStart":
        if (runsCommand()) return undefined;
        // On resume the path is that of a temporary file. Later events have the real one.
        return { ...speaker, ...startOf(payload), ...(payload.source === "resume" && { transcript: undefined }) };
      case "BeforeAgent": {
        if (runsCommand()) return { ...speaker, kind: "session-start", source: "compact" };
        const text = requiredText(payload, "prompt").replace(START_CONTEXT, "");
        const command = speaker.transcript && typedCommand(speaker.session, speaker.transcript, text);
        return { ...speaker, kind: "prompt", text, ...(command && { text: command, source: "template" }) };
      }
      case "AfterTool":
        return { ...speaker, kind: "tool", ...toolUse(payload) };
      case "PreCompress":
        // The automatic trigger comes before every request, whether or not anything is compacted.
        return payload.trigger === "manual" ? { ...speaker, kind: "compaction" } : undefined;
      case "AfterAgent":
        return {
          ...speaker,
          kind: "turn-end",
          typed: payload.stop_hook_active ? optionalText(payload, "prompt") : undefined,
        };
      case "SessionEnd":
        return { ...speaker, kind: "session-end" };
      default:
        return undefined;
    }
  },

  // Only a run without a terminal puts the context from its start before the prompt itself.
  isUnattended: (payload) => START_CONTEXT.test(optionalText(payload, "prompt") ?? "") || givenPrompt() !== undefined,

  render,
  renderWarning,
};
