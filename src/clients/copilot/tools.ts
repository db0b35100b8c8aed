// What Copilot's tools do. One tool has up to three names: the CLI's, the one of Claude Code's that the CLI gives its
// hooks, and VS Code's.
import { type Fields, fieldsOf } from "../../model/fields.ts";
import type { ShellName } from "../../model/hook-event.ts";
import { systemShell } from "../shared/hooks/tool-call.ts";
import { patchedFiles } from "../shared/patch.ts";
import { isOwnTool, OWN_SERVER } from "../shared/session-log/collector.ts";
import { objectsIn, parseFields, textOf } from "../shared/session-log/record-fields.ts";

export type Action =
  | { kind: "shell"; command: string; shell: ShellName }
  /** Reads on in the output of a command that was left running. */
  | { kind: "shell-output"; shellId: string | undefined }
  | { kind: "edit"; files: string[]; input: Fields }
  | { kind: "read"; path: string | undefined }
  | { kind: "outside"; server: string | undefined }
  | { kind: "kedge" | "other" };

const SHELL = /^(?:bash|powershell|run_in_terminal)$/i;
const SHELL_OUTPUT = /^(?:read_(?:bash|powershell)|get_terminal_output)$/;
const EDIT =
  /^(?:Edit|Write|edit|create|str_replace_editor|apply_patch|create_file|insert_edit_into_file|(?:multi_)?replace_string_in_file|edit_notebook_file)$/;
const READ = /^(?:Read|view|read_file)$/;
const WEB = /^(?:Web(?:Fetch|Search)|web_(?:fetch|search)|fetch_webpage|github_(?:repo|text_search))$/;

function editOf(given: unknown): Action {
  const { explanation: _, ...input } = typeof given === "string" ? { input: given } : fieldsOf(given);
  if (input.command === "view") return { kind: "read", path: textOf(input.path) };
  const named = [input, ...objectsIn(input.replacements)].flatMap((part) => textOf(part.path ?? part.filePath) ?? []);
  const files = named.length > 0 ? named : patchedFiles(textOf(input.input ?? input.patch) ?? "");
  return { kind: "edit", files: [...new Set(files)], input };
}

/**
 * The CLI names an MCP tool `server-tool`, and VS Code `mcp_server_tool`. Only the CLI's log gives the `server` apart.
 * Without it, the longest reading counts, so that `wiki-old-page` is not taken for a tool of `wiki`.
 */
function mcpAction(tool: string, server: string | undefined): Action | undefined {
  if (!server && tool.startsWith("mcp_"))
    return isOwnTool(tool.slice("mcp_".length)) ? { kind: "kedge" } : { kind: "outside", server };
  const owner = server ?? tool.slice(0, Math.max(0, tool.lastIndexOf("-")));
  if (!owner) return undefined;
  return owner === OWN_SERVER ? { kind: "kedge" } : { kind: "outside", server: owner };
}

export function actionOf(tool: string, recorded: unknown, server?: string): Action {
  const mcp = mcpAction(tool, server);
  if (mcp) return mcp;
  // Arguments may come as JSON text. A patch is text too.
  const given = parseFields(textOf(recorded) ?? "") ?? recorded;
  const input = fieldsOf(given);
  if (WEB.test(tool)) return { kind: "outside", server: undefined };
  if (EDIT.test(tool)) return editOf(given);
  if (READ.test(tool)) return { kind: "read", path: textOf(input.path ?? input.filePath) };
  if (SHELL_OUTPUT.test(tool)) return { kind: "shell-output", shellId: textOf(input.shellId) };
  if (!SHELL.test(tool) || typeof input.command !== "string") return { kind: "other" };
  // Hooks call the CLI's shell tool `Bash` on every system.
  const shell = /^powershell$/i.test(tool) ? "powershell" : tool === "bash" ? undefined : systemShell();
  return { kind: "shell", command: input.command, shell };
}

export interface ShellResult {
  output: string;
  failed: boolean | undefined;
  /** The CLI's id of the shell in which the command goes on. */
  runningIn?: string | undefined;
}

/** What hooks added to a result, which the CLI's log keeps as part of it. */
const HOOK_CONTEXT = /\n\nTool "[\w-]{1,100}" succeeded\. Additional guidance from postToolUse hooks:\n/;
const CLI_EXIT = /^<(?:shellId: \S+ completed|exited) with exit code (-?\d+)>$/;
const CLI_RUNNING = /^<command [^\n]{0,40}shellId: ([\w-]+)/;
/** VS Code gives only a code that is not 0, and only from a shell that it is integrated with. */
const VS_CODE_EXIT = /^Command exited with code [1-9]\d*$/m;
const VS_CODE_RUNNING = /^(?:Command is running in terminal|Note: Command timed out)/m;
/** In the words that capture knows. What such a command has printed so far does not show that it works. */
const STILL_RUNNING = "Command is running in the background.";

/** A command that fails is still a tool call that succeeded. */
export function shellResult(recorded: string): ShellResult {
  const [text = ""] = recorded.split(HOOK_CONTEXT, 1);
  const lines = text.trimEnd().split("\n");
  const last = lines.at(-1) ?? "";
  const code = CLI_EXIT.exec(last)?.[1];
  if (code) return { output: lines.slice(0, -1).join("\n"), failed: code !== "0" };
  const runningIn = CLI_RUNNING.exec(last)?.[1];
  if (runningIn || VS_CODE_RUNNING.test(text)) return { output: STILL_RUNNING, failed: undefined, runningIn };
  return { output: text.replace(VS_CODE_EXIT, "").trimEnd(), failed: VS_CODE_EXIT.test(text) || undefined };
}
