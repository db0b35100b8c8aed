import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { PRIVATE_FOLDER, replaceFile } from "../../platform/durable.ts";
import { readObject } from "../../platform/json-object.ts";

/** The owner chose them, the server did not answer, or the client with that process id has no server that could. */
export type WhyCommands = "chosen" | "unanswered" | { untilExitOf: number };

/** How `init` has clients send their prompt and tool hooks: to the MCP server, or as commands. */
export interface HookRoutes {
  /** A client's settings send it with each hook. A model is not told it, so it cannot pass its own call off as one. */
  key?: string;
  /** The keys that clients' settings already held, as when they are shared with another home. */
  keys?: Record<string, string>;
  /** The clients that keep to commands. */
  commands?: Record<string, WhyCommands | undefined>;
}

const routesFile = (home: string): string => join(home, "hooks.json");

export const readHookRoutes = (home: string): HookRoutes => readObject(routesFile(home)) ?? {};

export const hookKeyOf = ({ key, keys }: HookRoutes, client: string): string | undefined => keys?.[client] ?? key;

export function changeHookRoutes(home: string, change: HookRoutes): void {
  const before = readHookRoutes(home);
  const merged = ({ key = before.key, keys, commands }: HookRoutes): string =>
    JSON.stringify({ key, keys: { ...before.keys, ...keys }, commands: { ...before.commands, ...commands } });
  const after = merged(change);
  if (after === merged({})) return;
  mkdirSync(home, PRIVATE_FOLDER);
  replaceFile(routesFile(home), `${after}\n`);
}
