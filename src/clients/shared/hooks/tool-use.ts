import { isAbsolute, join } from "node:path";
import type { ShellName, ToolUse } from "../../../model/hook-event.ts";
import { callsIn } from "../../../model/powershell/calls.ts";
import { isFlag, slashedIfPath, unquoted } from "../../../model/shell.ts";
import { ANY_MEMORY_ID, SAVED_AS } from "../../../model/vocabulary.ts";
import { patchedFiles } from "../patch.ts";

const PRINTS_FILES = /^(?:cat|bat|head|tail|less|more|nl|sed)$/;
const COMMAND_CHARS = 4000;
const OUTPUT_END_CHARS = 8000;

/** The files that a shell command prints, which is how some clients read them. Wrong guesses match no anchor. */
function filesReadBy(command: string, shell: ShellName): string[] {
  return callsIn(command.slice(0, COMMAND_CHARS), shell)
    .flatMap(({ words: [program = "", ...args], targets }) => (PRINTS_FILES.test(program) ? [...args, ...targets] : []))
    .map((word) => unquoted(slashedIfPath(word)))
    .filter((word) => word && !isFlag(word));
}

/** The memories whose text a reply of Kedge's own tools gave, or which it saved. */
function idsServedIn(reply: unknown): string[] {
  const matches = (JSON.stringify(reply) ?? "")
    .slice(0, 20_000)
    .matchAll(new RegExp(`(?:- \\[|(?:${Object.values(SAVED_AS).join("|")}) )(${ANY_MEMORY_ID})`, "g"));
  return [...matches].map(([, id = ""]) => id);
}

export function fileRead(path: string | undefined): ToolUse {
  return { files: path ? [path] : [], served: [] };
}

export function fileEdit(path: string | undefined): ToolUse {
  const use = fileRead(path);
  return { ...use, edited: use.files };
}

export function patchEdit(patch: string): ToolUse {
  const files = patchedFiles(patch);
  return { files, edited: files, served: [] };
}

/** `cwd` is the folder that the call names for itself. */
export function shellRun(
  text: string,
  whole: string,
  failed: boolean | undefined,
  cwd?: string,
  shell?: ShellName,
): ToolUse {
  const isLong = whole.length > 2 * OUTPUT_END_CHARS;
  const output = isLong ? `${whole.slice(0, OUTPUT_END_CHARS)}\n…\n${whole.slice(-OUTPUT_END_CHARS)}` : whole;
  const files = filesReadBy(text, shell).map((file) => (cwd && !isAbsolute(file) ? join(cwd, file) : file));
  return { files, served: [], command: { text, output, failed, ...(cwd && { cwd }), ...(shell && { shell }) } };
}

export function outsideCall(tool: string, server?: string): ToolUse {
  return { files: [], served: [], outside: tool, ...(server && { server }) };
}

export function planReview(isApproved: boolean): ToolUse {
  return { files: [], served: [], approvesPlan: isApproved };
}

export function kedgeCall(reply: unknown): ToolUse {
  return { files: [], served: idsServedIn(reply) };
}
