// Reads Cursor's session logs, as documented and reported. They hold no tool results, so they can show no fix.

import { basename, dirname, join, sep } from "node:path";
import { type Fields, fieldsOf } from "../../model/fields.ts";
import { foldName, localPath } from "../../platform/os/paths.ts";
import { IS_WINDOWS } from "../../platform/os/system.ts";
import { systemShell } from "../shared/hooks/tool-call.ts";
import { patchedFiles } from "../shared/patch.ts";
import { homeOf } from "../shared/profile.ts";
import { type Collector, OWN_SERVER } from "../shared/session-log/collector.ts";
import type { Span } from "../shared/session-log/json-lines.ts";
import { jsonLinesReader } from "../shared/session-log/json-lines-reader.ts";
import { isWithin, jsonLinesIn, namesIn } from "../shared/session-log/log-files.ts";
import { contentText, objectsIn, textOf } from "../shared/session-log/record-fields.ts";
import type { Step } from "../shared/session-log/stepper.ts";
import { isApproval } from "./plan-prompts.ts";
import { profile } from "./profile.ts";

interface State {
  /** The record with the last plan that the agent proposed. */
  plan: Span | undefined;
}

const QUERY = /<user_query>(.*?)(?:<\/user_query>|$)/gs;
const NOT_TYPED = /^\s*(<|\[Previous conversation summary\])/;
const WEB_TOOL = /^Web(Fetch|Search)$/;
const MCP_TOOL = /^(CallMcpTool|CallDynamicTool|FetchMcpResource|MCP:|mcp_)/;
const OWN_SERVER_NAME = new RegExp(`^(user-|project-\\d+-.+-)?${OWN_SERVER}$`);
const READ_TOOL = /^(Read|ReadFile|Grep|Glob|LS)$/;
const EDIT_TOOL = /^(Write|StrReplace|Edit|MultiEdit|Delete|EditNotebook)$/;

const slugOf = (path: string): string => foldName(path.replace(/[^a-zA-Z0-9]+/g, "-").replace(/^-|-$/g, ""));

/** `shop-admin` may mean `shop/admin`, or a neighbour of `shop`. Only the disk can tell. */
function folderBelow(parent: string, slug: string): string | undefined {
  for (const name of namesIn(parent)) {
    const start = slugOf(name);
    if (start === slug) return join(parent, name);
    const found = slug.startsWith(`${start}-`) && folderBelow(join(parent, name), slug.slice(start.length + 1));
    if (found) return found;
  }
  return undefined;
}

/** On Windows a slug starts with the drive's letter. */
const folderOf = (slug: string): string | undefined =>
  IS_WINDOWS ? folderBelow(localPath(`/${slug.charAt(0)}`), foldName(slug.slice(2))) : folderBelow(sep, foldName(slug));

const planIn = (record: Fields): string | undefined =>
  textOf(fieldsOf(objectsIn(fieldsOf(record.message).content).find(({ name }) => name === "CreatePlan")?.input).plan);

function readPrompt(text: string, { out, state, reread }: Step<State>): void {
  // Attached files and rules come before the query, and may quote its tag.
  const query = [...text.matchAll(QUERY)].at(-1)?.[1];
  if (query !== undefined || !NOT_TYPED.test(text)) out.prompt(query ?? text);
  if (!state.plan || !isApproval(query ?? text)) return;
  out.plan(planIn(reread(state.plan)) ?? "");
  state.plan = undefined;
}

function readCall(call: Fields, out: Collector): void {
  const name = textOf(call.name) ?? "";
  const input = fieldsOf(call.input);
  const isOwn = OWN_SERVER_NAME.test(textOf(input.server ?? input.namespace) ?? "");
  const path = textOf(input.path ?? input.file_path ?? input.target_notebook);
  if (WEB_TOOL.test(name) || (MCP_TOOL.test(name) && !isOwn)) out.outside(name);
  else if (name === "Shell" && typeof input.command === "string")
    out.command(input.command, "", undefined, textOf(input.working_directory), systemShell());
  else if (READ_TOOL.test(name)) out.read(path ?? textOf(input.target_directory));
  else if (EDIT_TOOL.test(name) && path) out.edit(path);
  else if (name === "ApplyPatch") for (const file of patchedFiles(textOf(call.input) ?? "")) out.edit(file);
}

export const cursor = jsonLinesReader<State>({
  name: "cursor",

  factsIn(record, path) {
    if (!record.message || (record.role !== "user" && record.role !== "assistant")) return undefined;
    const slug = /(?:^|[/\\])([^/\\]+)[/\\]agent-transcripts[/\\]/.exec(path)?.[1];
    return {
      id: basename(path, ".jsonl"),
      cwd: slug && folderOf(slug),
      isSubagent: basename(dirname(path)) === "subagents",
    };
  },

  translate(record, step) {
    const { out } = step;
    if (record.role !== "user" && record.role !== "assistant") {
      return record.type === "turn_ended" ? "understood" : "unknown";
    }
    const { content } = fieldsOf(record.message);
    const text = contentText(content);
    if (text === undefined) return "failed";
    if (record.role === "user") readPrompt(text, step);
    else out.reply(text);
    if (planIn(record)) step.state.plan = step.span;
    for (const block of objectsIn(content)) if (block.type === "tool_use") readCall(block, out);
    return "understood";
  },

  endsTurn: (record) => record.type === "turn_ended",

  salvage(ends, { out }) {
    if (ends.startsWith('{"role":"user"')) out.unreadPrompt();
    return true;
  },

  candidates(folders, user) {
    const projects = join(user.env.CURSOR_DATA_DIR || homeOf(profile, user), "projects");
    const slugs = folders.map(slugOf);
    const isBelow = (name: string) =>
      slugs.some((slug) => !slug || foldName(name).startsWith(`${slug}-`)) && isWithin(folders, folderOf(name));
    return namesIn(projects)
      .filter((name) => slugs.includes(foldName(name)) || isBelow(name))
      .flatMap((name) => jsonLinesIn(join(projects, name, "agent-transcripts"), 1));
  },
});
