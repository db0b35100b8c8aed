// The commands by which a client starts Kedge's hooks and MCP server, and how to recognise them in its settings.
import { win32 } from "node:path";
import { shellTokens, unquoted } from "../../../model/shell.ts";
import { shellWord } from "../../../model/text.ts";
import type { Launcher, Start } from "./client-setup.ts";

/** The name under which clients know the MCP server. */
export const SERVER = "kedge";

/** The start script in Kedge's usual home. Settings that name it so hold for any user, in any container. */
export const HOME_SCRIPT = "~/.kedge/kedge.sh";
/** A program's arguments are not expanded, so a shell must find the script. The last word is the script's `$0`. */
const HOME_SCRIPT_WORDS = ["-c", `. ${HOME_SCRIPT}`, "kedge"];

export const CANNOT_START = "Kedge cannot start: it or its Node has been removed. Install Kedge, then run: kedge init";

const kedgeWords = ({ program, script }: Launcher): string[] => [
  program,
  ...(script === HOME_SCRIPT ? HOME_SCRIPT_WORDS : [script]),
];

/** The program and arguments of a hook, for a client that uses no shell. */
export const hookWords = (launcher: Launcher, client: string): string[] => [
  ...kedgeWords(launcher),
  ...["hook", client, ...launcher.args],
];

export function serverCommand(launcher: Launcher, client: string): { command: string; args: string[] } {
  return {
    command: launcher.program,
    args: [...kedgeWords(launcher).slice(1), "mcp", "--host", client, ...launcher.args],
  };
}

/**
 * The line that a client hands to a POSIX shell. A hook that starts exits 0, so the rest runs only when Node or Kedge
 * has gone. The shell itself then answers, with a warning if it `warns`.
 */
export function hookCommand({ program, script, args }: Launcher, client: string, warns = false): string {
  const words = [program, script, "hook", client, ...args].map((word) =>
    word === HOME_SCRIPT ? word : shellWord(word),
  );
  return `${words.join(" ")} || ${warns ? `echo ${shellWord(JSON.stringify({ systemMessage: CANNOT_START }))}` : "true"}`;
}

const PLAIN_WORD = /^[\w-]+$/;
/** PowerShell takes the curly quotes for quotes too. */
const POWERSHELL_QUOTE = /['‘’‚‛]/g;
const POWERSHELL_WORD = /'(?:[^']|'')*'|\S+/g;

/** The line for PowerShell. It is one command and nothing more, since Cursor puts it at the end of a pipeline. */
export function powerShellCommand(launcher: Launcher, client: string): string {
  const quoted = (word: string) => (PLAIN_WORD.test(word) ? word : `'${word.replace(POWERSHELL_QUOTE, "$&$&")}'`);
  return `& ${hookWords(launcher, client).map(quoted).join(" ")}`;
}

/** What PowerShell or cmd would expand, or end a word at, between double quotes. */
const UNQUOTABLE = /[$`%"“”„]|\\$/;

/**
 * A line that both PowerShell and cmd run, for a client that may use either. PowerShell takes a line that starts with
 * a quote for a string, so only the program's folders are quoted. Where no such line exists, it is PowerShell's.
 */
export function windowsCommand(launcher: Launcher, client: string): string {
  const [program = "", ...args] = hookWords(launcher, client);
  if ([program, ...args].some((word) => UNQUOTABLE.test(word))) return powerShellCommand(launcher, client);
  const quotedProgram = program.replace(/[^\\/]+/g, (part) => (/^[\w.:-]+$/.test(part) ? part : `"${part}"`));
  return [quotedProgram, ...args.map((word) => (PLAIN_WORD.test(word) ? word : `"${word}"`))].join(" ");
}

function wordsOfPowerShell(line: string): string[] {
  const [, ...words] = line.match(POWERSHELL_WORD) ?? [];
  return words.map((word) => (word.startsWith("'") ? word.slice(1, -1).replace(/(['‘’‚‛])\1/g, "$1") : word));
}

/** The program and script that a hook's line starts, if it is Kedge's, from this installation or any other. */
export function launchedByHook(line: unknown, launcher: Launcher): string[] | undefined {
  if (typeof line !== "string") return undefined;
  if (line.startsWith("& '")) return launchedBy(wordsOfPowerShell(line), "hook", launcher);
  const words = shellTokens(line);
  // Kedge puts no double quotes around its script, so such a hook is the user's own.
  return words[1]?.endsWith('"') ? undefined : launchedBy(words.map(unquoted), "hook", launcher);
}

/** The program and script that these words start, if they run Kedge's command `verb`. */
export function launchedBy(words: unknown[], verb: "hook" | "mcp", launcher: Launcher): string[] | undefined {
  const [program, ...rest] = words;
  const isHomeScript = HOME_SCRIPT_WORDS.every((word, index) => rest[index] === word);
  const [script, command] = isHomeScript ? [HOME_SCRIPT, rest[HOME_SCRIPT_WORDS.length]] : rest;
  if (typeof program !== "string" || typeof script !== "string" || command !== verb) return undefined;
  const isKedge = script === launcher.script || /^kedge(\.[cm]?js|\.sh)?$/.test(win32.basename(script));
  return isKedge ? [program, script] : undefined;
}

/** The program and arguments of an entry that uses no shell. OpenCode lists them all in `command`. */
export const wordsOf = ({ command, args }: Record<string, unknown>): string[] =>
  [command, args ?? []].flat().map(String);

export const serverStart = (entry: Record<string, unknown>): Start => ({ kind: "server", words: wordsOf(entry) });
