// Tells what a person typed from the rest of Claude Code's `user` records. Hooks use it too, so it imports little.
import { type Fields, fieldsOf } from "../../model/fields.ts";
import { recordsBefore, type Span } from "../shared/session-log/json-lines.ts";
import { readHead, withOpenFile } from "../shared/session-log/log-files.ts";
import { contentText, objectsIn, parseFields, textOf } from "../shared/session-log/record-fields.ts";

const NOT_TYPED =
  /^(<(command-(name|message|args)|local-command-\w+|bash-(input|stdout|stderr)|task-notification|teammate-message|user-prompt-submit-hook)[ >]|\[Request interrupted by user|Stop hook feedback:|This session is being continued from a previous conversation)/;
const REFUSAL = /^The user doesn't want to proceed with this tool use\.[^\n]* the user said:\n/;
/** The client's own words, in the place of a comment, when the user chooses to talk a question over. */
const CLARIFICATION = "The user wants to clarify these questions.";
const COMMENT_MARK = "the user said:";
/** A refusal is followed by a hook as soon as one more tool has run. */
export const TAIL_BYTES = 256 * 1024;

/** The records before an offset that hold a text, the last first. */
type Search = (text: string) => Iterable<[Fields, Span]>;

export const isPlan = (text: string): boolean => /^Implement the following plan:\r?\n/.test(text);

/** The client ends a plan with the path of the session that wrote it. */
export const withoutFooter = (plan: string): string =>
  plan.split("\nIf you need specific details from before exiting plan mode", 1)[0] ?? "";

/** The SDK's own entry points. An editor or a desktop app that drives it for a person sets its own. */
export const isProgram = (entrypoint: unknown): boolean => /^sdk-|github-action$/.test(textOf(entrypoint) ?? "");

export const isClientText = (text: string): boolean => NOT_TYPED.test(text);

/** Whether the record says that the client, a hook or another agent wrote it. */
export function isMachineWritten(record: Fields): boolean {
  const isHuman = (fieldsOf(record.origin).kind ?? "human") === "human" && record.promptSource !== "system";
  return Boolean(record.isMeta || record.isCompactSummary || record.rowSource === "hook" || !isHuman);
}

/** `/name arguments`, if the text is the record of a slash command. */
export function slashCommand(text: string): string | undefined {
  const name = text.startsWith("<command-") && /<command-name>\/?([^<\n]+)<\/command-name>/.exec(text)?.[1];
  return name ? `/${name} ${/<command-args>(.*?)(?:<\/command-args>|$)/s.exec(text)?.[1] ?? ""}`.trim() : undefined;
}

/** A command that expands to a prompt has its message first. One that the client runs itself has its name first. */
export const isPromptCommand = (text: string): boolean => text.startsWith("<command-message>");

export const blocksOf = (record: Fields): Fields[] => objectsIn(fieldsOf(record.message).content);

function toolOf(id: string, search: Search): string | undefined {
  for (const [record] of search(id)) {
    const call = record.type === "assistant" && blocksOf(record).find((block) => block.id === id);
    if (call) return textOf(call.name);
  }
  return undefined;
}

/** What the user typed while refusing a call. A tool's output can hold the same words, and never counts. */
export function refusalComment(record: Fields, result: Fields, search: Search): string | undefined {
  const text = contentText(result.content) ?? "";
  if (result.is_error !== true || !REFUSAL.test(text)) return undefined;
  const comment = (textOf(record.userFeedback) ?? text.replace(REFUSAL, "")).trim() || undefined;
  if (comment?.startsWith(CLARIFICATION)) return undefined;
  if (record.toolDenialKind || record.permissionDecision) {
    return record.toolDenialKind === "user-rejected" ? comment : undefined;
  }
  // Older versions do not mark a refusal. They word the errors of their own tools, but an MCP server words its own.
  const tool = typeof result.tool_use_id === "string" && result.tool_use_id && toolOf(result.tool_use_id, search);
  return tool && !/mcp/i.test(tool) ? comment : undefined;
}

/** The plan that a session begins with, if the user approved it and chose to clear the context. */
export function openingPlan(path: string): string | undefined {
  const head = readHead(path, TAIL_BYTES) ?? "";
  const records = head
    .split("\n")
    .filter((line) => line.includes('"type":"user"'))
    .map(parseFields);
  const texts = records.map((record) => contentText(fieldsOf(record?.message).content) ?? "");
  return texts.find(isPlan);
}

function isTurnStart(record: Fields): boolean {
  if (isMachineWritten(record) || blocksOf(record).some(({ type }) => type === "tool_result")) return false;
  const text = (contentText(fieldsOf(record.message).content) ?? "").trim();
  return isPromptCommand(text) || !isClientText(text);
}

/** The log whose tail had no comment when it had this size. Logs only grow, so a server reads just what is new. */
let withoutComments = { path: "", size: 0 };

/** The comments on refused calls in the session log's last turn, oldest first. */
export function lastRefusalComments(path: string): string[] {
  const comments: string[] = [];
  withOpenFile(path, (file) => {
    const floor = Math.max(0, file.size - TAIL_BYTES);
    const isKnown = withoutComments.path === path && withoutComments.size <= file.size;
    const from = isKnown ? Math.max(floor, withoutComments.size - COMMENT_MARK.length) : floor;
    if (!file.read(from, file.size - from).includes(COMMENT_MARK)) {
      withoutComments = { path, size: file.size };
      return;
    }
    for (const [record, [offset]] of recordsBefore(file, file.size, '"user"', floor)) {
      if (record.type !== "user" || record.isSidechain) continue;
      if (isTurnStart(record)) return;
      const search: Search = (text) => recordsBefore(file, offset, text, floor);
      comments.unshift(...blocksOf(record).flatMap((result) => refusalComment(record, result, search) ?? []));
    }
  });
  return comments;
}
