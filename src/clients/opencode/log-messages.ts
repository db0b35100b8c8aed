// Turns one of OpenCode's messages into session events.

import { dirname, resolve } from "node:path";
import { type Fields, fieldsOf } from "../../model/fields.ts";
import type { SessionFacts } from "../../model/session-event.ts";
import { patchedFiles } from "../shared/patch.ts";
import { answerText } from "../shared/session-log/answers.ts";
import { type Collector, isOwnTool, type Outcome } from "../shared/session-log/collector.ts";
import { planInFile } from "../shared/session-log/plan-file.ts";
import { objectsIn, parseFields, scalars, textOf, timeOf } from "../shared/session-log/record-fields.ts";
import { serverOf } from "./mcp-servers.ts";
import { opencodeShell } from "./shell.ts";

/** A message, from OpenCode's database or its export. */
export interface Message {
  id: string;
  created: number;
  /** Only `isUnread` if it is broken. */
  info: Fields;
  /** A part that is broken or too large has only its `type` and `tool`, and `isUnread`. */
  parts: Fields[];
}

const QUIET_PART = /^(step-(start|finish)|patch|snapshot|compaction|reasoning|file|agent|subtask|retry)$/;
const WEB_TOOL = /^(webfetch|websearch|codesearch)$/;
/** Nothing else tells an MCP tool, which is `<server>_<tool>`, from a built-in one. */
const MCP_TOOL = /^(?!(apply_patch|plan_enter|plan_exit)$).+_/;
const APPROVED_PLAN = /^The plan at ([^\n]{1,1000}) has been approved, /;

const REFUSAL =
  /^(?:Error: )?The user rejected permission to use this specific tool call with the following feedback: /;

/** `opencode run` makes a session in which the agent may ask nothing, since nobody would answer. */
function isUnattended({ permission }: Fields): boolean {
  const rules = objectsIn(typeof permission === "string" ? parseFields(`{"rules":${permission}}`)?.rules : permission);
  return rules.some((rule) => rule.permission === "question" && rule.action === "deny");
}

export function factsIn(info: Fields): SessionFacts {
  const meta = scalars(info, ["version", "parentID", "agent"]);
  return {
    id: textOf(info.id),
    cwd: textOf(info.directory),
    isSubagent: Boolean(info.parentID),
    isUnattended: isUnattended(info),
    meta,
  };
}

/** `opencode run` puts quotes around a prompt that came as one argument. */
function unquoted(text: string): string {
  const inner = /^"(.*)"\s*$/s.exec(text)?.[1];
  return inner === undefined || /(?<!\\)"/.test(inner) ? text : inner.replaceAll('\\"', '"');
}

function readAnswers({ input, metadata }: Fields, out: Collector): void {
  const { answers } = fieldsOf(metadata);
  for (const [index, question] of objectsIn(fieldsOf(input).questions).entries()) {
    const parts = Array.isArray(answers) ? [answers[index]].flat() : [];
    out.answer(textOf(question.question) ?? "", answerText(question, parts));
  }
}

/** The path starts at the top of the work tree, which is the session's folder or one above it. */
function planAt(path: string, folder: string): string | undefined {
  return planInFile(resolve(folder, path)) ?? (dirname(folder) === folder ? undefined : planAt(path, dirname(folder)));
}

function readTool(part: Fields, out: Collector): Outcome {
  const tool = textOf(part.tool);
  if (!tool) return "failed";
  if (WEB_TOOL.test(tool) || (MCP_TOOL.test(tool) && !isOwnTool(tool)))
    out.outside(tool, serverOf(tool, out.facts.cwd));
  const state = fieldsOf(part.state);
  const error = textOf(state.error) ?? "";
  // An MCP server words its own errors, and could imitate a refusal.
  if (REFUSAL.test(error) && !MCP_TOOL.test(tool)) out.prompt(error.replace(REFUSAL, ""), { isMidTurn: true });
  if (state.status !== "completed") return state.status ? "understood" : "failed";
  const { command, filePath, patchText, path, workdir } = fieldsOf(state.input);
  if (tool === "bash") {
    if (typeof command !== "string") return "failed";
    // Plugins append to `state.output` without a mark. The copy in the metadata is the command's alone.
    const { exit, output = state.output } = fieldsOf(state.metadata);
    out.command(
      command,
      textOf(output) ?? "",
      typeof exit === "number" ? exit !== 0 : undefined,
      textOf(workdir),
      opencodeShell(),
    );
  } else if (/^(edit|multiedit|write)$/.test(tool)) {
    if (typeof filePath !== "string") return "failed";
    out.edit(filePath);
  } else if (tool === "question") readAnswers(state, out);
  else if (/^(read|grep|glob|list)$/.test(tool)) out.read(textOf(filePath ?? path));
  else for (const file of patchedFiles(textOf(patchText) ?? "")) out.edit(file);
  return "understood";
}

function readPart(part: Fields, say: (text: string) => void, out: Collector): Outcome {
  if (part.type === "tool") return readTool(part, out);
  if (part.type !== "text" && QUIET_PART.test(textOf(part.type) ?? "")) return "understood";
  if (part.type !== "text") return part.isUnread ? "failed" : "unknown";
  if (typeof part.text !== "string") return "failed";
  if (!part.synthetic && !part.ignored) say(part.text);
  const planFile = part.synthetic === true && APPROVED_PLAN.exec(part.text)?.[1];
  if (planFile && out.facts.cwd) out.plan(planAt(planFile, out.facts.cwd) ?? "");
  return "understood";
}

/** What was typed, if the message is a command's template. Kedge's plugin notes it, since OpenCode does not. */
function commandIn(parts: Fields[]): string | undefined {
  const typed = ({ type, command, metadata }: Fields) =>
    type === "subtask" && textOf(command) ? `/${command}` : textOf(fieldsOf(fieldsOf(metadata).kedge).command);
  return parts.map(typed).find(Boolean);
}

export function readMessage({ created, info, parts }: Message, out: Collector): void {
  out.at = timeOf(created);
  out.position = created;
  // Of a broken message, the parts still show whose it is.
  const isAgents = () => parts.some(({ type }) => type === "step-start" || type === "tool");
  const role = info.isUnread ? (isAgents() ? "assistant" : "user") : info.role;
  const isKnown = role === "user" || role === "assistant";
  out.counts[info.isUnread ? "failed" : isKnown ? "understood" : "unknown"]++;
  // On a user's message, `summary` is an object that lists the turn's changes.
  if (!isKnown || info.summary === true) return;
  const typed: string[] = [];
  const say = (text: string) => (role === "user" ? typed.push(unquoted(text)) : out.reply(text));
  const outcomes = parts.map((part) => readPart(part, say, out));
  for (const outcome of outcomes) out.counts[outcome]++;
  if (role !== "user") return;
  const command = commandIn(parts);
  if (command) out.prompt(command, { source: "template" });
  else if (typed.length > 0 && !info.isUnread) out.prompt(typed.join("\n"));
  else if (info.isUnread || outcomes.includes("failed") || parts.some(({ type }) => type === "file"))
    out.unreadPrompt();
}
