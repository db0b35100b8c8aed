import { join } from "node:path";
import { type Fields, fieldsOf } from "../../model/fields.ts";
import { claudeHome } from "../client-homes.ts";
import { type Collector, type Outcome, OWN_SERVER, withoutInjected } from "./collector.ts";
import { jsonLinesIn, namesIn } from "./disk.ts";
import { contentText, objectsIn, scalars, textOf } from "./fields.ts";
import { jsonLinesReader, type Span, type Step } from "./stepper.ts";

interface State {
  /** Commands and edits that wait for their results. */
  open: [id: string, span: Span][];
}

const MAX_OPEN_CALLS = 64;
/** The client cuts a longer folder name and adds a hash. */
const MAX_SLUG_CHARS = 200;
const BOOKKEEPING =
  /^(system|summary|progress|queue-operation|last-prompt|call-started|api-request(-\w+)?|tools-used|cost-state|(permission-)?mode|atis-latch|file-history-\w+|(custom|ai)-title|agent-\w+|tag|pr-link|worktree-state)$/;
const NOT_TYPED =
  /^(<(command-(name|message|args)|local-command-\w+|bash-(input|stdout|stderr)|task-notification|teammate-message|user-prompt-submit-hook)[ >]|\[Request interrupted by user|Stop hook feedback:|This session is being continued from a previous conversation)/;
const EDITOR_CONTEXT = /<(ide_(?:opened_file|selection|diagnostics))>.*?(?:<\/\1>|$)/gs;
const SHELL_TOOL = /^(Bash|PowerShell)$/;
const EDIT_TOOL = /^(Edit|MultiEdit|Write|NotebookEdit)$/;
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

function readPrompt(record: Fields, content: unknown, out: Collector): Outcome {
  const recorded = contentText(content);
  if (recorded === undefined) return "failed";
  const origin = fieldsOf(record.origin).kind ?? "human";
  const isMade = record.isMeta || record.isCompactSummary || record.promptSource === "system" || origin !== "human";
  const text = withoutInjected(recorded.replace(EDITOR_CONTEXT, ""));
  if (!isMade && record.rowSource !== "hook" && !NOT_TYPED.test(text)) out.prompt(text);
  return "understood";
}

function readCall(call: Fields, { out, state, span }: Step<State>): boolean {
  const { id, name } = call;
  if (typeof id !== "string" || typeof name !== "string") return false;
  // At the call, because the result may be too large to read.
  if (isOutsideTool(name, fieldsOf(call.input))) out.outside(name);
  if (!SHELL_TOOL.test(name) && !EDIT_TOOL.test(name)) return true;
  if (subjectOf(call) === undefined) return false;
  state.open = [...(state.open ?? []).slice(1 - MAX_OPEN_CALLS), [id, span]];
  return true;
}

function readResult(result: Fields, record: Fields, { out, state, reread }: Step<State>): boolean {
  const id = result.tool_use_id;
  const open = state.open?.find(([openId]) => openId === id);
  if (!open) return typeof id === "string";
  state.open = state.open?.filter(([openId]) => openId !== id) ?? [];
  const asked = reread(open[1]);
  const call = objectsIn(fieldsOf(asked.message).content).find((block) => block.id === id) ?? {};
  const subject = subjectOf(call);
  const output = contentText(result.content);
  if (subject === undefined || output === undefined) return false;

  if (EDIT_TOOL.test(textOf(call.name) ?? "")) {
    if (!result.is_error) out.edit(subject, textOf(asked.cwd));
  } else if (!result.is_error) {
    const { interrupted, backgroundTaskId } = fieldsOf(record.toolUseResult);
    const isUnfinished = interrupted || backgroundTaskId || fieldsOf(call.input).run_in_background;
    out.command(subject, output, isUnfinished ? undefined : false, textOf(asked.cwd));
  } else if (EXIT_CODE.test(output)) {
    // Any other error is a refusal: the command never ran.
    out.command(subject, output.replace(EXIT_CODE, ""), true, textOf(asked.cwd));
  }
  return true;
}

function readAssistant(record: Fields, step: Step<State>): Outcome {
  const { content, model } = fieldsOf(record.message);
  const text = contentText(content);
  if (text === undefined) return "failed";
  if (!record.isApiErrorMessage && model !== "<synthetic>") step.out.reply(text);
  const calls = objectsIn(content).filter(({ type }) => type === "tool_use" || type === "server_tool_use");
  return calls.map((call) => readCall(call, step)).includes(false) ? "failed" : "understood";
}

function readUser(record: Fields, step: Step<State>): Outcome {
  const { content } = fieldsOf(record.message);
  const results = objectsIn(content).filter(({ type }) => type === "tool_result");
  if (results.length === 0) return readPrompt(record, content, step.out);
  return results.map((result) => readResult(result, record, step)).includes(false) ? "failed" : "understood";
}

const slugOf = (folder: string): string => folder.replace(/[^a-zA-Z0-9]/g, "-").replace(/-+$/, "");

export const claude = jsonLinesReader<State>({
  name: "claude",

  factsIn(record) {
    if (!record.message || (record.type !== "user" && record.type !== "assistant")) return undefined;
    return {
      id: textOf(record.sessionId),
      cwd: textOf(record.cwd),
      isSubagent: record.isSidechain === true,
      meta: scalars(record, ["entrypoint", "version", "userType", "permissionMode", "promptSource", "agentId"]),
    };
  },

  translate(record, step) {
    // Older versions wrote a subagent's lines among its parent's.
    if (record.isSidechain && !step.out.facts.isSubagent) return "understood";
    const branch = textOf(record.gitBranch);
    if (branch) step.out.facts.branch = branch === "HEAD" ? undefined : branch;
    if (record.type === "user") return readUser(record, step);
    if (record.type === "assistant") return readAssistant(record, step);
    if (record.type !== "attachment") return BOOKKEEPING.test(textOf(record.type) ?? "") ? "understood" : "unknown";
    // What is typed while the agent works is recorded only here.
    const attachment = fieldsOf(record.attachment);
    const isTyped = attachment.type === "queued_command" && attachment.commandMode === "prompt";
    return isTyped ? readPrompt(attachment, attachment.prompt, step.out) : "understood";
  },

  glimpse(head, { out }) {
    const isPrompt = /"type":"user","message":\{"role":"user","content":("|\[\{"type":"(text|image|document)")/;
    if (isPrompt.test(head) && !head.includes('"isSidechain":true')) out.unreadPrompt();
  },

  candidates(folders, user) {
    const projects = join(claudeHome(user), "projects");
    const slugs = folders.map((folder) => slugOf(folder).slice(0, MAX_SLUG_CHARS));
    return namesIn(projects)
      .filter((name) => slugs.some((slug) => name.startsWith(slug)))
      .flatMap((name) => jsonLinesIn(join(projects, name)));
  },
});
