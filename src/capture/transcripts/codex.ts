import { join } from "node:path";
import { type Fields, fieldsOf } from "../../model/fields.ts";
import { codexHome } from "../client-homes.ts";
import { type Collector, type Outcome, OWN_SERVER } from "./collector.ts";
import { jsonLinesIn } from "./disk.ts";
import { contentText, scalars, textOf } from "./fields.ts";
import { jsonLinesReader } from "./stepper.ts";

const BOOKKEEPING = /^(session_meta|turn_context|compacted|world_state|token_usage_record|inter_agent_\w+)$/;
const QUIET_EVENT =
  /^(token_count|(task|turn|thread|collab)_\w+|item_started|agent_reasoning\w*|context_compacted|(entered|exited)_review_mode|error|warning|\w+_begin)$/;
const QUIET_ITEM =
  /^(HookPrompt|SubAgentActivity|CollabAgentToolCall|DynamicToolCall|ContextCompaction|Reasoning|Plan|Image\w+|(Entered|Exited)ReviewMode)$/;
const NO_PERSON = /subagent|guardian|internal|memory_consolidation/;
const NOT_TYPED = /^\s*<(environment_context|hook_prompt|subagent_notification|turn_aborted|user_shell_command)[ >]/;
const EDITOR_CONTEXT = /^\s*# (?:Context from my IDE setup|Files mentioned by the user):.*?\n## My request for Codex:/s;

/** Rollouts without items record the same things as events of their own. */
const ITEM_OF_EVENT = new Map([
  ["user_message", "UserMessage"],
  ["agent_message", "AgentMessage"],
  ["exec_command_end", "CommandExecution"],
  ["patch_apply_end", "FileChange"],
  ["mcp_tool_call_end", "McpToolCall"],
  ["web_search_end", "WebSearch"],
]);

/** Without the shell that ran it. */
function commandOf(command: unknown): string | undefined {
  if (!Array.isArray(command)) return textOf(command);
  const words = command.map(textOf);
  return /^(-l?c|-Command|\/c)$/.test(words.at(-2) ?? "") ? words.at(-1) : words.join(" ");
}

function readCommand(item: Fields, out: Collector): Outcome {
  const command = commandOf(item.command);
  if (!command) return "failed";
  const failed = typeof item.exit_code === "number" ? item.exit_code !== 0 : undefined;
  if (item.status !== "declined") out.command(command, textOf(item.aggregated_output) ?? "", failed);
  return "understood";
}

function readChanges(item: Fields, out: Collector): Outcome {
  if (item.status !== "completed" && item.success !== true) return "understood";
  for (const [path, change] of Object.entries(fieldsOf(item.changes))) {
    out.edit(textOf(fieldsOf(change).move_path) ?? path);
  }
  return item.changes ? "understood" : "failed";
}

function readItem(type: string, item: Fields, out: Collector): Outcome {
  switch (type) {
    case "UserMessage":
    case "AgentMessage": {
      const text = contentText(item.content ?? item.message);
      if (text === undefined) return "failed";
      if (type === "AgentMessage") out.reply(text);
      else if (!NOT_TYPED.test(text)) out.prompt(text.replace(EDITOR_CONTEXT, ""));
      return "understood";
    }
    case "CommandExecution":
      return readCommand(item, out);
    case "FileChange":
      return readChanges(item, out);
    case "McpToolCall": {
      const { server, tool } = fieldsOf(item.invocation ?? item);
      if (server !== OWN_SERVER) out.outside(`mcp__${textOf(server)}__${textOf(tool)}`);
      return "understood";
    }
    case "WebSearch":
      out.outside("web_search");
      return "understood";
    default:
      return QUIET_ITEM.test(type) ? "understood" : "unknown";
  }
}

function readEvent(event: Fields, out: Collector): Outcome {
  const type = textOf(event.type) ?? "";
  if (type === "item_completed") {
    const item = fieldsOf(event.item);
    return readItem(textOf(item.type) ?? "", item, out);
  }
  return QUIET_EVENT.test(type) ? "understood" : readItem(ITEM_OF_EVENT.get(type) ?? "", event, out);
}

export const codex = jsonLinesReader({
  name: "codex",

  factsIn(record) {
    if (record.type !== "session_meta") return undefined;
    const meta = fieldsOf(record.payload);
    const source = textOf(meta.source) ?? Object.keys(fieldsOf(meta.source))[0];
    const names = ["originator", "source", "thread_source", "parent_thread_id", "cli_version", "model_provider"];
    return {
      id: textOf(meta.id),
      cwd: textOf(meta.cwd),
      branch: textOf(fieldsOf(meta.git).branch),
      isSubagent: Boolean(meta.parent_thread_id) || NO_PERSON.test(`${source} ${textOf(meta.thread_source)}`),
      meta: scalars({ ...meta, source }, names),
    };
  },

  translate(record, { out }) {
    const payload = fieldsOf(record.payload);
    if (record.type === "event_msg") return readEvent(payload, out);
    if (record.type !== "response_item") return BOOKKEEPING.test(textOf(record.type) ?? "") ? "understood" : "unknown";
    // The rest repeat the events, mixed with injected context and summaries.
    if (payload.type === "web_search_call") out.outside("web_search");
    return "understood";
  },

  glimpse(head, { out }) {
    if (/"type":"(UserMessage|user_message)"/.test(head)) out.unreadPrompt();
    const isCall = /"type":"(McpToolCall|mcp_tool_call_end)"/.test(head);
    if (isCall && !head.includes(`"server":"${OWN_SERVER}"`)) out.outside("mcp");
  },

  candidates(_, user) {
    const home = codexHome(user);
    return [...jsonLinesIn(join(home, "sessions"), 3), ...jsonLinesIn(join(home, "archived_sessions"))];
  },
});
