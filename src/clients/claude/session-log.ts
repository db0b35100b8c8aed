// Reads Claude Code's session logs.
import { existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { type Fields, fieldsOf } from "../../model/fields.ts";
import { REFTABLE_BRANCH } from "../../model/vocabulary.ts";
import { foldName } from "../../platform/os/paths.ts";
import { homeOf } from "../shared/profile.ts";
import { type Outcome, OWN_SERVER, withoutInjected } from "../shared/session-log/collector.ts";
import type { Span } from "../shared/session-log/json-lines.ts";
import { jsonLinesReader } from "../shared/session-log/json-lines-reader.ts";
import { jsonLinesIn, namesIn } from "../shared/session-log/log-files.ts";
import { contentText, objectsIn, scalars, textOf, timeOf } from "../shared/session-log/record-fields.ts";
import type { Step } from "../shared/session-log/stepper.ts";
import { PLAN_TOOL, QUESTION_TOOL, readAnswers, readPlan } from "./log-answers.ts";
import { findRewind } from "./log-rewind.ts";
import {
  blocksOf,
  isClientText,
  isMachineWritten,
  isPlan,
  isProgram,
  isPromptCommand,
  refusalComment,
  slashCommand,
  withoutFooter,
} from "./log-typed.ts";
import { profile } from "./profile.ts";
import { shellOf } from "./shell.ts";

interface State {
  /** Commands, edits, questions and plans that wait for their results. */
  open: [id: string, span: Span][];
  /** A command that the client ran itself. It is a prompt only if the agent then answers, as with `/plan`. */
  command: Span | undefined;
}

const MAX_OPEN_CALLS = 64;
/** The client cuts a longer folder name and adds a hash. */
const MAX_SLUG_CHARS = 200;
const BOOKKEEPING =
  /^(system|summary|progress|queue-operation|last-prompt|call-started|declined-call|api-request(-\w+)?|tools-used|cost-state|(permission-)?mode|atis-latch|file-history-\w+|(custom|ai)-title|agent-\w+|tag|pr-link|worktree-state)$/;
const EDITOR_CONTEXT = /<(ide_(?:opened_file|selection|diagnostics))>.*?(?:<\/\1>|$)/gs;
const SHELL_TOOL = /^(Bash|PowerShell)$/;
const EDIT_TOOL = /^(Edit|MultiEdit|Write|NotebookEdit)$/;
const READ_TOOL = /^(Read|Grep|Glob|LS)$/;
const SUBAGENT_TOOL = /^(Agent|Task)$/;
/** A path's start, with all that could be part of it. It is only looked at, so that a later path is found too. */
const FROM_ABSOLUTE_PATH = /(?<![^\s`'"(])(?=((?:(?:[a-z]:)?\/|(?:[a-z]:|\\)\\)[^\n\t`'"(),:;*]{1,300}))/gi;
const MOST_PATHS = 20;
const MOST_SPACES = 8;
const EXIT_CODE = /^Exit code \d+\n?/;

function isOutsideTool(tool: string, input: Fields): boolean {
  if (tool === "ReadMcpResourceTool") return input.server !== OWN_SERVER;
  const server = /^mcp__(.+?)__/.exec(tool)?.[1];
  if (server === undefined) return tool === "WebFetch" || tool === "WebSearch";
  return server !== OWN_SERVER && server !== `plugin_${OWN_SERVER}_${OWN_SERVER}`;
}

/** The command or the path. */
function subjectOf(call: Fields): string | undefined {
  const input = fieldsOf(call.input);
  return textOf(input.command ?? input.file_path ?? input.notebook_path);
}

/** Prose does not show where a path with spaces ends, so it goes on for as long as the disk has such a name. */
function pathsInTask(task: string): string[] {
  return [...task.matchAll(FROM_ABSOLUTE_PATH)].slice(0, MOST_PATHS).flatMap(([, text = ""]) => {
    const readings = [...text.matchAll(/[\w/\\](?=[^\w/\\ ]{0,9}(?: |$))/g)].map(({ index }) =>
      text.slice(0, index + 1),
    );
    // The file itself may be yet to be made.
    const isThere = (path: string): boolean => existsSync(/^.* [^/\\]*/.exec(path)?.[0] ?? path);
    return readings.slice(1, MOST_SPACES + 1).findLast(isThere) ?? readings.slice(0, 1);
  });
}

/** Where a call looks. A subagent's own calls are in another file, so the paths in its task are used instead. */
function pathsLookedAt(tool: string, call: Fields): string[] {
  const { path, pattern, prompt } = fieldsOf(call.input);
  const named = READ_TOOL.test(tool) && (subjectOf(call) ?? textOf(path));
  if (named) return [named];
  // A pattern is one path, even if it holds spaces, as a home on Windows often does.
  const paths =
    tool === "Glob" ? textOf(pattern)?.split("*", 1) : pathsInTask(textOf(SUBAGENT_TOOL.test(tool) && prompt) ?? "");
  return paths?.filter(isAbsolute) ?? [];
}

function typedIn(content: unknown): string | undefined {
  const recorded = contentText(content);
  return recorded && withoutInjected(recorded.replace(EDITOR_CONTEXT, ""));
}

function readPrompt(record: Fields, content: unknown, { out, state, span }: Step<State>): Outcome {
  const text = typedIn(content);
  if (text === undefined) return "failed";
  const isAfterCommand = text.startsWith("<local-command-") || (record.isMeta && !record.origin);
  if (!isAfterCommand) state.command = undefined;
  // The client marks a plan that the user has approved as its own continuation.
  if (isMachineWritten(record) && record.planContent === undefined) return "understood";
  const command = slashCommand(text);
  const marks = record.type === "queued_command" ? { isMidTurn: true } : {};
  if (command && isPromptCommand(text)) out.prompt(command, marks);
  else if (command) state.command = span;
  else if (record.planContent !== undefined || isPlan(text))
    out.prompt(withoutFooter(text), { ...marks, source: "plan", whole: text });
  // An image alone starts a turn too.
  else if (!text && !marks.isMidTurn && objectsIn(content).some(({ type }) => type === "image")) out.unreadPrompt();
  else if (!isClientText(text)) out.prompt(text, marks);
  return "understood";
}

function readAnsweredCommand({ out, state, reread }: Step<State>): void {
  if (!state.command) return;
  const [record, now] = [reread(state.command), out.at];
  state.command = undefined;
  out.at = timeOf(record.timestamp);
  out.prompt(slashCommand(typedIn(fieldsOf(record.message).content) ?? "") ?? "");
  out.at = now;
}

function readCall(call: Fields, { out, state, span }: Step<State>): boolean {
  const { id, name } = call;
  if (typeof id !== "string" || typeof name !== "string") return false;
  // Outside text is noted at the call, because the result may be too large to read.
  if (isOutsideTool(name, fieldsOf(call.input))) out.outside(name);
  for (const path of pathsLookedAt(name, call)) out.read(path);
  const isWork = SHELL_TOOL.test(name) || EDIT_TOOL.test(name);
  if (!isWork && name !== QUESTION_TOOL && name !== PLAN_TOOL) return true;
  if (isWork && subjectOf(call) === undefined) return false;
  state.open = [...(state.open ?? []).slice(1 - MAX_OPEN_CALLS), [id, span]];
  return true;
}

function readResult(result: Fields, record: Fields, { out, state, reread, recordsBefore }: Step<State>): boolean {
  state.command = undefined;
  const comment = refusalComment(record, result, recordsBefore);
  if (comment) out.prompt(comment, { isMidTurn: true });
  const id = result.tool_use_id;
  const open = state.open?.find(([openId]) => openId === id);
  if (!open) return typeof id === "string";
  state.open = state.open?.filter(([openId]) => openId !== id) ?? [];
  const asked = reread(open[1]);
  const call = blocksOf(asked).find((block) => block.id === id) ?? {};
  const subject = subjectOf(call);
  const output = contentText(result.content);
  if (call.name === QUESTION_TOOL || call.name === PLAN_TOOL) {
    const read = call.name === PLAN_TOOL ? readPlan : readAnswers;
    if (!result.is_error) read(fieldsOf(call.input), output ?? "", fieldsOf(record.toolUseResult), out);
    return true;
  }
  if (subject === undefined || output === undefined) return false;

  const shell = shellOf(call.name);
  if (EDIT_TOOL.test(textOf(call.name) ?? "")) {
    if (!result.is_error) out.edit(subject, textOf(asked.cwd));
  } else if (!result.is_error) {
    const { interrupted, backgroundTaskId } = fieldsOf(record.toolUseResult);
    const isUnfinished = interrupted || backgroundTaskId || fieldsOf(call.input).run_in_background;
    out.command(subject, output, isUnfinished ? undefined : false, textOf(asked.cwd), shell);
  } else if (EXIT_CODE.test(output)) {
    // Any other error is a refusal: the command never ran.
    out.command(subject, output.replace(EXIT_CODE, ""), true, textOf(asked.cwd), shell);
  }
  return true;
}

function readAssistant(record: Fields, step: Step<State>): Outcome {
  const { content, model } = fieldsOf(record.message);
  const text = contentText(content);
  if (text === undefined) return "failed";
  if (!record.isApiErrorMessage && model !== "<synthetic>") {
    readAnsweredCommand(step);
    step.out.reply(text);
  }
  const calls = objectsIn(content).filter(({ type }) => type === "tool_use" || type === "server_tool_use");
  return calls.map((call) => readCall(call, step)).includes(false) ? "failed" : "understood";
}

function readUser(record: Fields, step: Step<State>): Outcome {
  const { content } = fieldsOf(record.message);
  const results = objectsIn(content).filter(({ type }) => type === "tool_result");
  if (results.length === 0) return readPrompt(record, content, step);
  return results.map((result) => readResult(result, record, step)).includes(false) ? "failed" : "understood";
}

function salvage(ends: string, step: Step<State>): boolean {
  if (/"is(Sidechain|Meta|CompactSummary)":true/.test(ends)) return false;
  // A call that writes a large file, or a result that repeats one, still tells what was done.
  const written = /"name":"Write","input":\{"file_path":"([^"\\]+)"/.exec(ends)?.[1];
  if (written) step.out.edit(written);
  const id = /"tool_use_id":"([^"]+)"/.exec(ends)?.[1];
  const result = { tool_use_id: id, content: "", is_error: ends.includes('"is_error":true') };
  if (id) readResult(result, { toolUseResult: { interrupted: true } }, step);
  else if (/"type":"user","message":\{"role":"user","content":("|\[\{"type":"(text|image|document)")/.test(ends)) {
    step.out.unreadPrompt();
  }
  return !/"tool_use_id"|"tool_result"|"(role|type)":"(assistant|system|attachment|progress)"|^\{"type":"(?!us)/.test(
    ends,
  );
}

const slugOf = (folder: string): string => folder.replace(/[^a-zA-Z0-9]/g, "-").replace(/(?<!-)-+$/, "");

export const claude = jsonLinesReader<State>({
  name: "claude",

  factsIn(record) {
    if (!record.message || (record.type !== "user" && record.type !== "assistant")) return undefined;
    return {
      id: textOf(record.sessionId),
      cwd: textOf(record.cwd),
      isSubagent: record.isSidechain === true,
      isUnattended: isProgram(record.entrypoint),
      meta: scalars(record, ["entrypoint", "version", "userType", "permissionMode", "promptSource", "agentId"]),
    };
  },

  folderIn: (record) => (record.isSidechain ? undefined : textOf(record.cwd)),

  translate(record, step) {
    // Older versions wrote a subagent's lines among its parent's.
    if (record.isSidechain && !step.out.facts.isSubagent) return "understood";
    const branch = textOf(record.gitBranch);
    if (branch && branch !== REFTABLE_BRANCH) step.out.facts.branch = branch === "HEAD" ? undefined : branch;
    if (record.type === "user") return readUser(record, step);
    if (record.type === "assistant") return readAssistant(record, step);
    if (record.type !== "attachment") return BOOKKEEPING.test(textOf(record.type) ?? "") ? "understood" : "unknown";
    // What is typed while the agent works is recorded only here.
    const attachment = fieldsOf(record.attachment);
    const isTyped = attachment.type === "queued_command" && attachment.commandMode === "prompt";
    return isTyped ? readPrompt(attachment, attachment.prompt, step) : "understood";
  },

  findRewind,

  endsTurn(record) {
    const isLast = fieldsOf(record.message).stop_reason !== "tool_use" && blocksOf(record).at(-1)?.type !== "tool_use";
    return record.type === "assistant" && isLast;
  },

  salvage,

  candidates(folders, user) {
    const projects = join(homeOf(profile, user), "projects");
    const slugs = folders.map((folder) => foldName(slugOf(folder).slice(0, MAX_SLUG_CHARS)));
    return namesIn(projects)
      .filter((name) => slugs.some((slug) => foldName(name).startsWith(slug)))
      .flatMap((name) => jsonLinesIn(join(projects, name)));
  },
});
