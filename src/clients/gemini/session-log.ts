// Reads Gemini CLI's session logs, which it calls chats.

import { basename, dirname, join } from "node:path";
import { type Fields, fieldsOf } from "../../model/fields.ts";
import { systemShell } from "../shared/hooks/tool-call.ts";
import { homeOf } from "../shared/profile.ts";
import { answerText, splitChoices } from "../shared/session-log/answers.ts";
import {
  type Collector,
  isOwnTool,
  MAX_RECORD_BYTES,
  type Outcome,
  withoutInjected,
} from "../shared/session-log/collector.ts";
import { jsonLinesReader } from "../shared/session-log/json-lines-reader.ts";
import { isWithin, jsonLinesIn, readHead } from "../shared/session-log/log-files.ts";
import { planInFile } from "../shared/session-log/plan-file.ts";
import { contentText, objectsIn, parseFields, scalars, textOf } from "../shared/session-log/record-fields.ts";
import { shortHash } from "../shared/session-log/short-hash.ts";
import type { Step } from "../shared/session-log/stepper.ts";
import { profile } from "./profile.ts";
import { shellResult } from "./shell-result.ts";
import { isUnlogged } from "./terminal-log.ts";

interface State {
  /** Hashes of what was emitted last. The file is a change log, in which a message is written again as it grows. */
  told: string[];
  /** When a compaction began whose copies of earlier messages are still coming. */
  compactedAt: number | undefined;
  repliedAt: number;
}

const MAX_TOLD = 64;
/** A compaction's copies are written in one go, so they end after this long even if their closing patch is missing. */
const COPYING_MS = 1000;
/** The longest that the client waits for a hook by default. */
const STOP_HOOK_MS = 60_000;
const NOT_TYPED =
  /^(<(session|loaded)_context>|This is the Gemini CLI\. |System: |Please continue\.$|I ran the following shell command:|Here is (a summary of changes in )?the user's editor context)/;
const REFERENCED_FILES = /\n--- Content from referenced files ---.*/s;
const WEB_TOOL = /^(web_fetch|google_web_search|read_mcp_resource)$/;
const READ_TOOL = /^(read_file|list_directory|glob|grep_search|search_file_content)$/;
const APPROVED_PLAN = /^Plan approved\. [^\n]*\n\nThe approved implementation plan is stored at: ([^\n]+)/;

function isFirstSeen({ state }: Step<State>, ...what: unknown[]): boolean {
  const hash = shortHash(JSON.stringify(what.map((part) => (typeof part === "object" ? null : part))));
  const told = state.told ?? [];
  state.told = [...told.filter((other) => other !== hash).slice(1 - MAX_TOLD), hash];
  return !told.includes(hash);
}

const outputOf = (call: Fields): unknown =>
  fieldsOf(fieldsOf(objectsIn(call.result)[0]?.functionResponse).response).output;

/** The answers come as JSON, by the number of each question. */
function readAnswers(call: Fields, out: Collector): void {
  const answers = fieldsOf(parseFields(withoutInjected(textOf(outputOf(call)) ?? ""))?.answers);
  for (const [index, question] of objectsIn(fieldsOf(call.args).questions).entries()) {
    const parts = splitChoices(question, textOf(answers[index]) ?? "");
    out.answer(textOf(question.question) ?? "", answerText(question, parts));
  }
}

function readShell(call: Fields, out: Collector): boolean {
  const { command, is_background, dir_path, directory } = fieldsOf(call.args);
  const output = outputOf(call);
  if (typeof command !== "string" || typeof output !== "string") return false;
  const result = shellResult(withoutInjected(output), is_background);
  out.command(command, result.output, result.failed, textOf(dir_path ?? directory), systemShell());
  return true;
}

function readCall(call: Fields, step: Step<State>): boolean {
  const { id, name } = call;
  if (typeof name !== "string") return false;
  // Outside text is noted before the call has ended, because the line with its result may be too large to read.
  const isOutside = WEB_TOOL.test(name) || (name.startsWith("mcp_") && !isOwnTool(name.slice("mcp_".length)));
  const server = /^\S+ \((.+) MCP Server\)$/.exec(textOf(call.displayName) ?? "")?.[1];
  if (isOutside && isFirstSeen(step, "outside", id)) step.out.outside(name, server);
  if (call.status !== "success" || !isFirstSeen(step, "ended", id)) return true;
  if (name === "run_shell_command") return readShell(call, step.out);
  if (name === "ask_user") readAnswers(call, step.out);
  // A plan that is turned down has the status `success` too.
  const planFile = name === "exit_plan_mode" && APPROVED_PLAN.exec(textOf(outputOf(call)) ?? "")?.[1];
  if (planFile) step.out.plan(planInFile(planFile) ?? "");
  const { file_path, absolute_path, dir_path } = fieldsOf(call.args);
  const path = textOf(file_path ?? absolute_path ?? dir_path);
  if (READ_TOOL.test(name)) step.out.read(path);
  if (name !== "replace" && name !== "write_file") return true;
  if (path) step.out.edit(path);
  return path !== undefined;
}

/** Another tool's stop hook sends the agent on with what looks like a prompt, which the prompt hook has taken for one. */
function readPrompt(text: string, time: number, { out, state, path }: Step<State>): void {
  const { repliedAt } = state;
  const mayBeFeedback = repliedAt && time - repliedAt < STOP_HOOK_MS;
  if (mayBeFeedback && isUnlogged(path, out.facts.id, text, repliedAt, time))
    out.rewind([{ type: "prompt", text, at: out.at }]);
  else out.prompt(text);
}

function readMessage(record: Fields, step: Step<State>): Outcome {
  const { out, state } = step;
  const recorded = contentText(record.displayContent ?? record.content);
  if (recorded === undefined) return "failed";
  const time = Date.parse(out.at ?? "");
  if (state.compactedAt !== undefined && time - state.compactedAt < COPYING_MS) return "understood";
  state.compactedAt = undefined;

  if (record.type === "gemini") {
    if (recorded && isFirstSeen(step, record.id, recorded)) out.reply(recorded);
    state.repliedAt = time;
    const wereRead = objectsIn(record.toolCalls).map((call) => readCall(call, step));
    return wereRead.includes(false) ? "failed" : "understood";
  }
  if (objectsIn(record.content).some((part) => part.functionResponse)) return "understood";
  const text = withoutInjected(recorded).replace(REFERENCED_FILES, "");
  // Only a run without a terminal puts the context from its start before the prompt itself.
  if (text && recorded.startsWith("<hook_context>")) out.facts.isUnattended = true;
  if (text.includes("<state_snapshot>") && text.includes("</state_snapshot>")) state.compactedAt = time;
  else if (!NOT_TYPED.test(text) && isFirstSeen(step, record.id, text)) readPrompt(text, time, step);
  return "understood";
}

/** Each project's path, with the name of its folder under `tmp`. */
function projectsIn(home: string): [path: string, slug: unknown][] {
  const json = readHead(join(home, "projects.json"), MAX_RECORD_BYTES);
  return Object.entries(fieldsOf(parseFields(json ?? "")?.projects));
}

/** A session log does not name its project, but it lies in `<home>/tmp/<slug>/chats`. */
function projectOf(sessionLog: string): string | undefined {
  const folder = dirname(dirname(sessionLog));
  if (basename(dirname(folder)) !== "tmp") return undefined;
  return projectsIn(dirname(dirname(folder))).find(([, slug]) => slug === basename(folder))?.[0];
}

/** The client also rewinds after an API error, but only a prompt that the agent never answered. */
function findRewind({ $rewindTo: id }: Fields, step: Step<State>): void {
  if (typeof id !== "string" || !id) return;
  for (const [record, [offset]] of step.recordsBefore(id)) {
    if (record.id !== id) continue;
    const events = step.replay(offset);
    if (events.some(({ type }) => type !== "prompt")) step.out.rewind(events);
    return;
  }
}

const isHeader = (record: Fields): boolean => "sessionId" in record && "projectHash" in record;

export const gemini = jsonLinesReader<State>({
  name: "gemini",

  factsIn(record, path) {
    if (!isHeader(record)) return undefined;
    const meta = scalars(record, ["kind"]);
    return { id: textOf(record.sessionId), cwd: projectOf(path), isSubagent: record.kind === "subagent", meta };
  },

  translate(record, step) {
    if (record.type === "user" || record.type === "gemini") return readMessage(record, step);
    // What the client later takes out of the model's history was still said and done, so no removal is applied.
    if (fieldsOf(record.$patch).removeIds || fieldsOf(record.$set).messages) step.state.compactedAt = undefined;
    const isChange = "$set" in record || "$patch" in record || "$rewindTo" in record;
    const isNotice = /^(info|warning|error)$/.test(textOf(record.type) ?? "");
    return isChange || isNotice || isHeader(record) ? "understood" : "unknown";
  },

  findRewind,

  endsTurn: (record) => record.type === "gemini" && objectsIn(record.toolCalls).length === 0,

  salvage(ends, { out }) {
    if (/"type":"user","content":\[\{"(text|inlineData)":/.test(ends) && !ends.includes('"functionResponse"'))
      out.unreadPrompt();
    return !/^\{"\$|"type":"(gemini|info|warning|error)"|"functionResponse"/.test(ends);
  },

  candidates(folders, user) {
    const home = homeOf(profile, user);
    return projectsIn(home)
      .filter(([path]) => isWithin(folders, path))
      .flatMap(([, slug]) => jsonLinesIn(join(home, "tmp", String(slug), "chats")));
  },
});
