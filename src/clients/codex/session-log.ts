// Reads Codex's session logs, which it calls rollouts.
import { join } from "node:path";
import { type Fields, fieldsOf } from "../../model/fields.ts";
import { homeOf } from "../shared/profile.ts";
import { type Outcome, OWN_SERVER } from "../shared/session-log/collector.ts";
import { jsonLinesReader } from "../shared/session-log/json-lines-reader.ts";
import { jsonLinesIn } from "../shared/session-log/log-files.ts";
import { contentText, scalars, textOf } from "../shared/session-log/record-fields.ts";
import type { Step } from "../shared/session-log/stepper.ts";
import { type AnswerState, readApproval, readExchange } from "./log-answers.ts";
import {
  type CallState,
  claimForEvent,
  commandOf,
  emitAll,
  emitFinished,
  readCall,
  readOutput,
  shellOf,
} from "./log-calls.ts";
import { isPlan } from "./plan-prompts.ts";
import { profile } from "./profile.ts";

interface State extends CallState, AnswerState {
  /** Within a turn, whether its prompt has come. What the user sends after that steers the same turn. */
  isAsked: boolean | undefined;
}

const BOOKKEEPING =
  /^(session_meta|turn_context|compacted|world_state|retained_context|token_usage_record|inter_agent_\w+)$/;
const QUIET_EVENT =
  /^(token_count|(task|turn|thread|collab)_\w+|item_started|agent_reasoning\w*|context_compacted|(entered|exited)_review_mode|error|warning|\w+_begin)$/;
const QUIET_ITEM =
  /^(HookPrompt|SubAgentActivity|CollabAgentToolCall|DynamicToolCall|ContextCompaction|Reasoning|Image\w+|(Entered|Exited)ReviewMode)$/;
const TURN_EDGE = /^(task|turn)_(started|complete|aborted)$/;
const NO_PERSON = /subagent|guardian|internal|memory_consolidation/;
const NOT_TYPED = /^\s*<(environment_context|hook_prompt|subagent_notification|turn_aborted|user_shell_command)[ >]/;
const EDITOR_CONTEXT = /^\s*# (?:Context from my IDE setup|Files mentioned by the user):.*?\n## My request for Codex:/s;
/** A line of a reply that the Codex app draws as a button or a card, such as `::git-push{cwd="…"}`. */
const APP_DIRECTIVE = /^::[\w-]+\{\w+=.*\}$/gm;

/** Rollouts without items record the same things as events of their own. */
const ITEM_OF_EVENT = new Map([
  ["user_message", "UserMessage"],
  ["agent_message", "AgentMessage"],
  ["exec_command_end", "CommandExecution"],
  ["patch_apply_end", "FileChange"],
  ["mcp_tool_call_end", "McpToolCall"],
  ["web_search_end", "WebSearch"],
]);

function readCommand(item: Fields, step: Step<State>): Outcome {
  const command = commandOf(item.command);
  if (!command) return "failed";
  const failed = typeof item.exit_code === "number" ? item.exit_code !== 0 : undefined;
  const isNew = claimForEvent(step, item.call_id ?? item.id, command);
  if (isNew && item.status !== "declined")
    step.out.command(command, textOf(item.aggregated_output) ?? "", failed, textOf(item.cwd), shellOf(item.command));
  return "understood";
}

function readChanges(item: Fields, step: Step<State>): Outcome {
  claimForEvent(step, item.call_id ?? item.id);
  emitFinished(step);
  if (item.status !== "completed" && item.success !== true) return "understood";
  for (const [path, change] of Object.entries(fieldsOf(item.changes))) {
    step.out.edit(textOf(fieldsOf(change).move_path) ?? path);
  }
  return item.changes ? "understood" : "failed";
}

function readPrompt(text: string, step: Step<State>): void {
  const { out, state } = step;
  const marks = isPlan(text) ? ({ source: "plan" } as const) : {};
  if (state.isAsked) out.prompt(text, { ...marks, isMidTurn: true });
  else if (text.trim()) out.prompt(text, marks);
  // An image alone starts a turn too.
  else out.unreadPrompt();
  if (state.isAsked === false) state.isAsked = true;
  readApproval(text, step);
}

function readItem(type: string, item: Fields, step: Step<State>): Outcome {
  const { out } = step;
  switch (type) {
    case "UserMessage":
    case "AgentMessage": {
      const text = contentText(item.content ?? item.message);
      if (text === undefined) return "failed";
      if (item.phase === "final_answer") {
        emitAll(step);
        step.state.isAsked = undefined;
      }
      if (type === "AgentMessage") out.reply(text.replace(APP_DIRECTIVE, "").trimEnd());
      else if (!NOT_TYPED.test(text)) readPrompt(text.replace(EDITOR_CONTEXT, ""), step);
      return "understood";
    }
    case "Plan":
      step.state.plan = step.span;
      return "understood";
    case "CommandExecution":
      return readCommand(item, step);
    case "FileChange":
      return readChanges(item, step);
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

function readEvent(event: Fields, step: Step<State>): Outcome {
  const type = textOf(event.type) ?? "";
  if (type === "item_completed") {
    const item = fieldsOf(event.item);
    return readItem(textOf(item.type) ?? "", item, step);
  }
  if (TURN_EDGE.test(type)) {
    emitAll(step);
    step.state.isAsked = type.endsWith("started") ? false : undefined;
  }
  return QUIET_EVENT.test(type) ? "understood" : readItem(ITEM_OF_EVENT.get(type) ?? "", event, step);
}

/** A rollback counts the user's messages, and not those that an earlier one has taken away. */
function findRewind(record: Fields, step: Step<State>): void {
  const turnsOf = ({ type, num_turns }: Fields) => (type === "thread_rolled_back" && Number(num_turns)) || 0;
  let left = turnsOf(fieldsOf(record.payload));
  if (left <= 0) return;
  let from = step.span[0];
  for (const [earlier, [offset]] of step.recordsBefore('"event_msg"')) {
    const event = fieldsOf(earlier.payload);
    const item = event.type === "item_completed" ? fieldsOf(event.item) : event;
    left += turnsOf(event);
    if (item.type !== "user_message" && item.type !== "UserMessage") continue;
    from = offset;
    if (--left <= 0) break;
  }
  step.out.rewind(step.replay(from));
}

export const codex = jsonLinesReader<State>({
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
      isUnattended: source === "exec",
      meta: scalars({ ...meta, source }, [...names, "history_mode"]),
    };
  },

  folderIn: (record) => (record.type === "turn_context" ? textOf(fieldsOf(record.payload).cwd) : undefined),

  translate(record, step) {
    const payload = fieldsOf(record.payload);
    if (record.type === "event_msg") return readEvent(payload, step);
    if (record.type !== "response_item") return BOOKKEEPING.test(textOf(record.type) ?? "") ? "understood" : "unknown";
    // Messages are left out: they repeat the events, mixed with injected context and summaries.
    const type = textOf(payload.type) ?? "";
    readExchange(payload, step);
    if (type === "web_search_call") step.out.outside("web_search");
    else if (type.endsWith("_call")) readCall(payload, step);
    else if (type.endsWith("_call_output")) readOutput(payload, step);
    return "understood";
  },

  findRewind,

  endsTurn(record) {
    const { type, phase, item } = fieldsOf(record.payload);
    return TURN_EDGE.test(textOf(type) ?? "") || (phase ?? fieldsOf(item).phase) === "final_answer";
  },

  salvage(ends, step) {
    if (/"type":"(UserMessage|user_message)"/.test(ends)) readPrompt("", step);
    const isCall = /"type":"(McpToolCall|mcp_tool_call_end)"/.test(ends);
    if (isCall && !ends.includes(`"server":"${OWN_SERVER}"`)) step.out.outside("mcp");
    return true;
  },

  candidates(_, user) {
    const home = homeOf(profile, user);
    return [...jsonLinesIn(join(home, "sessions"), 3), ...jsonLinesIn(join(home, "archived_sessions"))];
  },
});
