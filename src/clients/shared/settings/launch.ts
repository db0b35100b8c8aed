// The commands by which a client starts Kedge's hooks and MCP server, and how to recognise them in its settings.
import { basename } from "node:path";
import { shellTokens, unquoted } from "../../../model/shell.ts";
import { shellWord } from "../../../model/text.ts";
import type { Launcher } from "./client-setup.ts";

/** The name under which clients know the MCP server. */
export const SERVER = "kedge";

const GONE = "Kedge cannot start: it or its Node has been removed. Install Kedge again, then run: kedge init";

export function hookWords({ node, script, args }: Launcher, client: string): string[] {
  return [node, script, "hook", client, ...args];
}

/**
 * The line that a client hands to a POSIX shell. A hook that starts exits 0, so the rest runs only when Node or Kedge
 * has gone: the `kedge` on PATH runs instead, and failing that the shell itself answers, with a warning if it `warns`.
 */
export function hookCommand(launcher: Launcher, client: string, warns = false): string {
  const standIn = ["kedge", "hook", client, ...launcher.args, "--stand-in"];
  const lastResort = warns ? ["echo", JSON.stringify({ systemMessage: GONE })] : ["true"];
  return [hookWords(launcher, client), standIn, lastResort].map((words) => words.map(shellWord).join(" ")).join(" || ");
}

export function serverCommand({ node, script, args }: Launcher, client: string): { command: string; args: string[] } {
  return { command: node, args: [script, "mcp", "--host", client, ...args] };
}

/** The node and script that a hook starts, if it is Kedge's, from this installation or any other. */
export function launchedByHook(command: unknown, launcher: Launcher): string[] | undefined {
  if (typeof command !== "string") return undefined;
  const words = shellTokens(command);
  // Kedge puts no double quotes around its script, so such a hook is the user's own.
  return words[1]?.endsWith('"') ? undefined : launchedBy(words.map(unquoted), "hook", launcher);
}

/** The node and script that an MCP server's command and arguments start, if it is Kedge's. */
export function launchedByServer(words: unknown[], launcher: Launcher): string[] | undefined {
  return launchedBy(words, "mcp", launcher);
}

function launchedBy([node, script, verb]: unknown[], wanted: string, launcher: Launcher): string[] | undefined {
  if (typeof node !== "string" || typeof script !== "string" || verb !== wanted) return undefined;
  return script === launcher.script || /^kedge(\.[cm]?js)?$/.test(basename(script)) ? [node, script] : undefined;
}
