import { type Fields, fieldsOf } from "../../model/fields.ts";
import type { SessionFacts } from "../events.ts";
import { patchedFiles } from "../patch.ts";
import { type Collector, isOwnTool, type Outcome } from "./collector.ts";
import { scalars, textOf, timeOf } from "./fields.ts";

/** In OpenCode's database and its export alike. */
export interface Message {
  id: string;
  created: number;
  info: Fields;
  /** One that is too large has only its `type` and `tool`, and `isUnread`. */
  parts: Fields[];
}

const QUIET_PART = /^(step-(start|finish)|patch|snapshot|compaction|reasoning|file|agent|subtask|retry)$/;
const WEB_TOOL = /^(webfetch|websearch|codesearch)$/;
/** Nothing else tells an MCP tool, which is `<server>_<tool>`, from a built-in one. */
const MCP_TOOL = /^(?!(apply_patch|plan_enter|plan_exit)$).+_/;

export function factsIn(info: Fields): SessionFacts {
  const meta = scalars(info, ["version", "parentID", "agent"]);
  return { id: textOf(info.id), cwd: textOf(info.directory), isSubagent: Boolean(info.parentID), meta };
}

/** `opencode run` puts quotes around a prompt that came as one argument. */
function unquoted(text: string): string {
  const inner = /^"(.*)"\s*$/s.exec(text)?.[1];
  return inner === undefined || /(?<!\\)"/.test(inner) ? text : inner.replaceAll('\\"', '"');
}

function readTool(part: Fields, out: Collector): Outcome {
  const tool = textOf(part.tool);
  if (!tool) return "failed";
  if (WEB_TOOL.test(tool) || (MCP_TOOL.test(tool) && !isOwnTool(tool))) out.outside(tool);
  const state = fieldsOf(part.state);
  if (state.status !== "completed") return state.status ? "understood" : "failed";
  const { command, filePath, patchText } = fieldsOf(state.input);
  if (tool === "bash") {
    if (typeof command !== "string") return "failed";
    // Plugins append to `state.output` without a mark. The copy in the metadata is the command's alone.
    const { exit, output = state.output } = fieldsOf(state.metadata);
    out.command(command, textOf(output) ?? "", typeof exit === "number" ? exit !== 0 : undefined);
  } else if (/^(edit|multiedit|write)$/.test(tool)) {
    if (typeof filePath !== "string") return "failed";
    out.edit(filePath);
  } else for (const path of patchedFiles(textOf(patchText) ?? "")) out.edit(path);
  return "understood";
}

function readPart(part: Fields, say: (text: string) => void, out: Collector): Outcome {
  if (part.type === "tool") return readTool(part, out);
  if (part.type !== "text") return QUIET_PART.test(textOf(part.type) ?? "") ? "understood" : "unknown";
  if (typeof part.text !== "string") return "failed";
  if (!part.synthetic && !part.ignored) say(part.text);
  return "understood";
}

export function readMessage({ created, info, parts }: Message, out: Collector): void {
  out.at = timeOf(created);
  const isKnown = info.role === "user" || info.role === "assistant";
  out.counts[isKnown ? "understood" : "unknown"]++;
  // On a user's message, `summary` is an object that lists the turn's changes.
  if (!isKnown || info.summary === true) return;
  const typed: string[] = [];
  const say = (text: string) => (info.role === "user" ? typed.push(unquoted(text)) : out.reply(text));
  for (const part of parts) out.counts[readPart(part, say, out)]++;
  if (typed.length > 0) out.prompt(typed.join("\n"));
  else if (info.role === "user" && parts.some((part) => part.isUnread && part.type === "text")) out.unreadPrompt();
}
