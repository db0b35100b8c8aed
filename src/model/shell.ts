// Splits a shell command line into the programs that it runs. It reads what agents type, and is no shell.

/** One program and its arguments, as typed, without redirections. */
export interface ShellCall {
  words: string[];
  /** What stands before it: `&&`, `||`, `|`, `&` or `;`. A new line, and the start, count as `;`. */
  after: string;
  /** Its standard output goes to a file. */
  isRedirected: boolean;
  /** What its redirections name, as typed: files, and the marks of here-documents. */
  targets: string[];
}

const TOKEN = /(?:"(?:\\.|[^"\\])*"|'[^']*'|\$\([^()]*\)|\\.|[<>]&|&>|[^\s"'\\;&|()])+|&&|\|\||[;&|\n]/gs;
const OPERATOR = /^(?:&&|\|\||[;&|\n])$/;
const REDIRECTION = /^([\d&]?)(>>?|<{1,3}-?)(.*)/s;
const QUOTED = /'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)/gs;
const HERE_DOCUMENT = /(?<!<)<<-? ?['"]?(\w+)/;

/** The words and operators of a line, as typed. */
export const shellTokens = (line: string): string[] => line.match(TOKEN) ?? [];

/** A word without its quotes and escapes. Nothing in it is expanded. */
export const unquoted = (word: string): string =>
  word.replace(QUOTED, (_, single, double, escaped) => single ?? escaped ?? double.replace(/\\(["$`\\])/g, "$1"));

/** Nobody escapes a letter, so a backslash before one, in a line with no quotes, parts the folders of a path. */
const WINDOWS_PATH = /^(?!.*["'\n])(?:.*\\[\p{L}\d_.*]|[\w.-]+\\$)/su;

export const withSlashes = (path: string): string => path.replaceAll("\\", "/");

/** A word that may be a path or any other text, with slashes if it is a Windows path. */
export const slashedIfPath = (word: string): string => (WINDOWS_PATH.test(word) ? withSlashes(word) : word);

/** A here-document's quotes need not be balanced, so its lines go before the words are read. */
function withoutDocuments(text: string): string {
  let end: string | undefined;
  const lines = text.split("\n").filter((line) => {
    if (end === undefined) {
      end = HERE_DOCUMENT.exec(line)?.[1];
      return !line.trimStart().startsWith("#");
    }
    if (line.trim() === end) end = undefined;
    return false;
  });
  return lines.join("\n");
}

export function shellCalls(text: string): ShellCall[] {
  const calls: ShellCall[] = [];
  let call: ShellCall = { words: [], after: ";", isRedirected: false, targets: [] };
  let isTarget = false;
  for (const token of [...shellTokens(withoutDocuments(text).replaceAll("\\\n", " ")), ";"]) {
    const [, stream, arrow, target] = REDIRECTION.exec(token) ?? [];
    if (OPERATOR.test(token)) {
      if (call.words.length === 0) continue;
      calls.push(call);
      call = { words: [], after: token === "\n" ? ";" : token, isRedirected: false, targets: [] };
    } else if (arrow) {
      const isFile = !target?.startsWith("&");
      call.isRedirected ||= arrow.startsWith(">") && stream !== "2" && isFile;
      if (target && isFile) call.targets.push(target);
    } else (isTarget ? call.targets : call.words).push(token);
    isTarget = target === "";
  }
  return calls;
}

export const isAssignment = (word: string): boolean => /^\w+=/.test(word);
export const isFlag = (word: string): boolean => word.startsWith("-");
/** A file, a folder or a pattern of them. */
export const isPath = (word: string): boolean => !isFlag(word) && !isAssignment(word) && /[/*]|\.\w|^\.$/.test(word);

/** A program's name, without its folder or the ending that Windows lets one leave out. */
export const programName = (path: string): string =>
  path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1).replace(/\.(?:exe|cmd|bat|ps1)$/i, "");

/** The name of the program that a call runs. */
export const programOf = (words: string[]): string => programName(words.find((word) => !isAssignment(word)) ?? "");
