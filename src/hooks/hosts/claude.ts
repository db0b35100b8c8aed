import type { Host, Payload } from "../host.ts";
import { optionalText, requiredText } from "../payload.ts";
import { filesReadBy, idsServedIn } from "../tool-use.ts";

export const claude: Host = {
  name: "claude",

  parse(payload) {
    const event = requiredText(payload, "hook_event_name");
    const speaker = { session: requiredText(payload, "session_id"), subagent: optionalText(payload, "agent_id") };
    switch (event) {
      case "SessionStart": {
        const { source } = payload;
        return {
          ...speaker,
          kind: "session-start",
          source: source === "resume" || source === "compact" ? source : "startup",
        };
      }
      case "UserPromptSubmit": {
        const text = requiredText(payload, "prompt");
        // A background subagent's end arrives as a prompt, and no field says so.
        return text.startsWith("<task-notification>") ? undefined : { ...speaker, kind: "prompt", text };
      }
      case "PostToolUse": {
        const input = (payload.tool_input ?? {}) as Payload;
        const file = optionalText(input, "file_path") ?? optionalText(input, "notebook_path");
        const files = file ? [file] : filesReadBy(optionalText(input, "command") ?? "");
        const isOurs = requiredText(payload, "tool_name").startsWith("mcp__kedge__");
        return { ...speaker, kind: "tool", files, served: isOurs ? idsServedIn(payload.tool_response) : [] };
      }
      case "SubagentStart":
        return { ...speaker, kind: "subagent-start" };
      case "PreCompact":
        return { ...speaker, kind: "compaction" };
      default:
        return undefined;
    }
  },

  render: (additionalContext, { hook_event_name: hookEventName }) =>
    JSON.stringify({ hookSpecificOutput: { hookEventName, additionalContext } }),
};
