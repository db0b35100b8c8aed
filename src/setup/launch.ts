import { basename } from "node:path";
import { shellWord } from "../model/text.ts";
import type { Launcher } from "./client.ts";

/** The name under which clients know the MCP server. */
export const SERVER = "kedge";

/** A word that `shellWord` could have made. */
const QUOTED_WORD = /(?:'[^']*'|\\'|[^\s'])+/g;

const unquote = (word: string) => word.replace(/'([^']*)'|\\(')/g, "$1$2");

export function hookWords({ node, script, args }: Launcher, client: string): string[] {
  return [node, script, "hook", client, ...args];
}

/** The line that a client hands to a POSIX shell. */
export function hookCommand(launcher: Launcher, client: string): string {
  return hookWords(launcher, client).map(shellWord).join(" ");
}

export function serverCommand({ node, script, args }: Launcher, client: string): { command: string; args: string[] } {
  return { command: node, args: [script, "mcp", "--host", client, ...args] };
}

/** The node and script that a hook starts, if it is Kedge's, from this installation or any other. */
export function launchedByHook(command: unknown, launcher: Launcher): string[] | undefined {
  if (typeof command !== "string") return undefined;
  return launchedBy((command.match(QUOTED_WORD) ?? []).map(unquote), "hook", launcher);
}

/** The same for an MCP server's command and arguments. */
export function launchedByServer(words: unknown[], launcher: Launcher): string[] | undefined {
  return launchedBy(words, "mcp", launcher);
}

function launchedBy([node, script, verb]: unknown[], wanted: string, launcher: Launcher): string[] | undefined {
  if (typeof node !== "string" || typeof script !== "string" || verb !== wanted) return undefined;
  return script === launcher.script || /^kedge(\.[cm]?js)?$/.test(basename(script)) ? [node, script] : undefined;
}
