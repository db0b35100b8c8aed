// Translates the payloads of Kedge's OpenCode plugin: a hook's two arguments, and what it knows of the session.

import type { HookEvent, ToolCall, ToolUse } from "../../model/hook-event.ts";
import { LIMITS } from "../../model/limits.ts";
import type { ClientHooks, Payload } from "../shared/hooks/client-hooks.ts";
import { objectAt, optionalText, requiredText } from "../shared/hooks/payload.ts";
import { patchCall, shellCall, writeCall } from "../shared/hooks/tool-call.ts";
import {
  fileEdit,
  fileRead,
  kedgeCall,
  outsideCall,
  patchEdit,
  planReview,
  shellRun,
} from "../shared/hooks/tool-use.ts";
import { isOwnTool } from "../shared/session-log/collector.ts";
import { serverOf } from "./mcp-servers.ts";
import { opencodeShell } from "./shell.ts";

const EDITS = /^(edit|multiedit|write)$/;
const OUTSIDE = /^(webfetch|websearch|codesearch|read_mcp_resource)$/;
const MCP_NAME = /^(?!apply_patch$|plan_(?:enter|exit)$).+_/;

/** OpenCode checks a call's arguments only after this hook, so one that is missing is the model's mistake. */
function toolCall(tool: string, args: Payload): ToolCall | undefined {
  const { command, patchText, filePath } = args;
  if (tool === "bash" && typeof command === "string")
    return shellCall(command, optionalText(args, "workdir"), opencodeShell());
  if (tool === "apply_patch" && typeof patchText === "string") return patchCall(patchText);
  return EDITS.test(tool) && typeof filePath === "string" ? writeCall(filePath, args) : undefined;
}

function toolUse(input: Payload, output: Payload, cwd: string | undefined): ToolUse {
  const tool = requiredText(input, "tool");
  const args = objectAt(input, "args");
  if (Array.isArray(output.content))
    return isOwnTool(tool) ? kedgeCall(output.content) : outsideCall(tool, serverOf(tool, cwd));
  if (OUTSIDE.test(tool)) return outsideCall(tool);
  if (tool === "bash") {
    const { exit } = objectAt(output, "metadata");
    const failed = typeof exit === "number" ? exit !== 0 : undefined;
    const printed = optionalText(output, "output") ?? "";
    return shellRun(requiredText(args, "command"), printed, failed, optionalText(args, "workdir"), opencodeShell());
  }
  if (tool === "apply_patch") return patchEdit(requiredText(args, "patchText"));
  // It throws, and so fires no hook, unless the user agrees.
  if (tool === "plan_exit") return planReview(true);
  const file = optionalText(args, "filePath");
  return EDITS.test(tool) ? fileEdit(file) : fileRead(file);
}

/** The model reads another server's error as it would its result. */
function failedOutsideCall(part: Payload, cwd: string | undefined): ToolUse | undefined {
  const tool = optionalText(part, "tool") ?? "";
  const isOutside = OUTSIDE.test(tool) || (MCP_NAME.test(tool) && !isOwnTool(tool));
  return isOutside && objectAt(part, "state").status === "error" ? outsideCall(tool, serverOf(tool, cwd)) : undefined;
}

function typedText({ parts }: Payload): string {
  const typed = (Array.isArray(parts) ? parts : []).filter((part) => part?.type === "text" && !part.synthetic);
  return typed.flatMap(({ text }) => (typeof text === "string" ? text : [])).join("\n");
}

function parse(payload: Payload): HookEvent | undefined {
  const hook = requiredText(payload, "hook");
  const [input, output] = [objectAt(payload, "input"), objectAt(payload, "output")];
  const event = objectAt(input, "event");
  const properties = objectAt(event, "properties");
  const own = requiredText(hook === "event" ? properties : input, "sessionID");
  const cwd = optionalText(payload, "cwd");
  const parent = optionalText(payload, "parent");
  const speaker = { session: parent ?? own, subagent: parent && own, transcript: optionalText(payload, "transcript") };
  switch (hook === "event" ? event.type : hook) {
    case "experimental.chat.system.transform":
      if (parent) return { ...speaker, kind: "subagent-start" };
      // The system prompt is not stored, so a resumed session has lost its briefing just as a compacted one has.
      return { ...speaker, kind: "session-start", source: payload.resumed ? "compact" : "startup" };
    case "chat.message": {
      const command = optionalText(payload, "command");
      const text = command ?? typedText(output);
      return parent || !text
        ? undefined
        : { ...speaker, kind: "prompt", text, source: command ? "template" : undefined };
    }
    case "tool.execute.before": {
      const call = toolCall(requiredText(input, "tool"), objectAt(output, "args"));
      return call && { ...speaker, kind: "before-tool", ...call, mayGoUnheard: true };
    }
    case "tool.execute.after":
      return { ...speaker, kind: "tool", ...toolUse(input, output, cwd) };
    case "message.part.updated": {
      const use = failedOutsideCall(objectAt(properties, "part"), cwd);
      return use && { ...speaker, kind: "tool", ...use, mayGoUnheard: true };
    }
    case "session.compacted":
      return { ...speaker, kind: "compaction" };
    case "session.idle":
      return parent ? undefined : { ...speaker, kind: "turn-end" };
    case "dispose":
      return parent ? undefined : { ...speaker, kind: "session-end" };
    default:
      return undefined;
  }
}

export const opencode: ClientHooks = {
  name: "opencode",
  isTimed: true,
  contextBytes: LIMITS.wideContextBytes,
  parse,
  isUnattended: (payload) => payload.unattended === true,
  render: (context) => JSON.stringify({ context }),
  renderStop: (stop, message) => JSON.stringify({ stop, message }),
  renderWarning: (message, context) => JSON.stringify({ context, message }),
};
