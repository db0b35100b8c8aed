// Translates Gemini CLI's hook payloads into Kedge's events, and works out who wrote a prompt, which they do not say.
import { readFileSync } from "node:fs";
import { unlessSystemError } from "../../model/errors.ts";
import type { ToolCall, ToolUse } from "../../model/hook-event.ts";
import { LIMITS } from "../../model/limits.ts";
import type { ClientHooks, Payload } from "../shared/hooks/client-hooks.ts";
import { render, renderWarning, speakerOf, startOf } from "../shared/hooks/command-hooks.ts";
import { objectAt, optionalText, requiredText } from "../shared/hooks/payload.ts";
import { shellCall, systemShell, writeCall } from "../shared/hooks/tool-call.ts";
import { fileEdit, fileRead, kedgeCall, outsideCall, planReview, shellRun } from "../shared/hooks/tool-use.ts";
import { readTail } from "../shared/session-log/log-files.ts";
import { parseFields, textOf } from "../shared/session-log/record-fields.ts";
import { shellResult } from "./shell-result.ts";
import { logOf } from "./terminal-log.ts";

const LOG_TAIL_BYTES = 32 * 1024;
/** Gemini CLI logs a line as it is typed. An older line is not this prompt's. */
const LOGGED_WITHIN_MS = 60_000;
/** A shell or two may come between the client and its hook. */
const MOST_ANCESTORS = 3;

/** The `/name arguments` that expanded to this prompt, from the client's log of what was typed. */
function typedCommand(session: string, sessionLog: string, prompt: string): string | undefined {
  const tail = readTail(logOf(sessionLog), LOG_TAIL_BYTES)?.toString();
  const entries = (tail?.match(/\n {2}\{\n(?: {3}[^\n]*\n)* {2}\}/g) ?? []).filter((entry) => entry.includes(session));
  const { message, timestamp } = parseFields(entries.at(-1) ?? "") ?? {};
  const typed = textOf(message) ?? "";
  const isRecent = Math.abs(Date.now() - Date.parse(textOf(timestamp) ?? "")) < LOGGED_WITHIN_MS;
  return isRecent && /^\/[\w:.-]+(\s|$)/.test(typed) && !prompt.startsWith(typed) ? typed : undefined;
}

function promptIn(words: string[]): string | undefined {
  const at = words.findIndex((word) => /^(-p|--prompt)(=|$)/.test(word));
  return at < 0 ? undefined : (/=(.*)/s.exec(words[at] ?? "")?.[1] ?? words[at + 1] ?? "");
}

/** What the client that runs this hook was given with `-p`. Only Linux shows that without starting a process. */
function givenPrompt(): string | undefined {
  return unlessSystemError(() => {
    for (let [id, depth] = [process.ppid, 0]; id > 0 && depth < MOST_ANCESTORS; depth++) {
      const words = readFileSync(`/proc/${id}/cmdline`, "utf8").split("\0");
      const client = words.findIndex((word) => /^(\S*\/)?gemini(\.js)?$/.test(word));
      // The hook's own command line ends in the client's name too.
      if (client >= 0 && words[client - 1] !== "hook") return promptIn(words.slice(client));
      id = Number(/^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${id}/status`, "utf8"))?.[1]);
    }
    return undefined;
  });
}

const EDITS = /^(replace|write_file)$/;
const OUTSIDE = /^(web_fetch|google_web_search|read_mcp_resource|mcp_.*)$/;
// Exempt from the pattern check: it is tried once, and only a block that is never closed is read in vain.
const START_CONTEXT = /^(?:<hook_context>.*?<\/hook_context>\s*)+/s;

function shellUse(input: Payload, response: Payload): ToolUse {
  const { output, failed } = shellResult(
    optionalText(response, "llmContent") ?? "",
    response.error || input.is_background,
  );
  return shellRun(requiredText(input, "command"), output, failed, optionalText(input, "dir_path"), systemShell());
}

function toolCall(payload: Payload): ToolCall | undefined {
  const tool = requiredText(payload, "tool_name");
  const { instruction: _, ...input } = objectAt(payload, "tool_input");
  if (tool === "run_shell_command")
    return shellCall(requiredText(input, "command"), optionalText(input, "dir_path"), systemShell());
  return EDITS.test(tool) ? writeCall(requiredText(input, "file_path"), input) : undefined;
}

function toolUse(payload: Payload): ToolUse {
  const tool = requiredText(payload, "tool_name");
  const input = objectAt(payload, "tool_input");
  const response = objectAt(payload, "tool_response");
  const server = optionalText(objectAt(payload, "mcp_context"), "server_name");
  if (server === "kedge") return kedgeCall(response.llmContent);
  if (payload.mcp_context || OUTSIDE.test(tool)) return outsideCall(tool, server);
  if (tool === "run_shell_command") return shellUse(input, response);
  if (tool === "exit_plan_mode") return planReview(/^Plan approved\./.test(textOf(response.llmContent) ?? ""));
  const file = optionalText(input, "file_path");
  return EDITS.test(tool) && !response.error ? fileEdit(file) : fileRead(file);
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
      case "BeforeTool": {
        const call = toolCall(payload);
        return call && { ...speaker, kind: "before-tool", ...call, mayGoUnheard: true };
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
  renderStop: (reason, systemMessage) => JSON.stringify({ decision: "deny", reason, systemMessage }),
  renderWarning,
};
