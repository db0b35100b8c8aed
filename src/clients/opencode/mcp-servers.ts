// Finds a tool's MCP server. OpenCode names it `server_tool`, either half may hold a `_`, so only its settings can
// tell.
import { dirname, join } from "node:path";
import { unlessSystemError } from "../../model/errors.ts";
import { userHomeOf } from "../../platform/os/home.ts";
import { homeOf } from "../shared/profile.ts";
import { readHead } from "../shared/session-log/log-files.ts";
import { profile } from "./profile.ts";

const MAX_SETTINGS_BYTES = 1024 * 1024;
const NAMES = ["opencode.json", "opencode.jsonc"];

const foldersUp = (folder: string): string[] =>
  dirname(folder) === folder ? [] : [folder, ...foldersUp(dirname(folder))];

function settingsFiles(cwd: string | undefined, env: NodeJS.ProcessEnv): string[] {
  const { OPENCODE_CONFIG } = env;
  const own = cwd ? foldersUp(cwd).flatMap((folder) => [folder, join(folder, ".opencode")]) : [];
  const folders = [homeOf(profile, { env, userHome: userHomeOf(env) }), ...own];
  return [
    ...folders.flatMap((folder) => NAMES.map((name) => join(folder, name))),
    ...(OPENCODE_CONFIG ? [OPENCODE_CONFIG] : []),
  ];
}

/**
 * The longest server name in the settings that starts the tool's name. Undefined if none does, or the tool has one `_`.
 */
export function serverOf(tool: string, cwd: string | undefined): string | undefined {
  if (tool.indexOf("_") === tool.lastIndexOf("_")) return undefined;
  // Settings that are closed to us are closed to the client too.
  const texts = settingsFiles(cwd, process.env).map((path) =>
    unlessSystemError(() => readHead(path, MAX_SETTINGS_BYTES)),
  );
  // Any key that opens an object, which needs no parser for comments. One that is no server can only take trust away.
  const names = [...texts.join("\n").matchAll(/"([^"\n]+)"\s*:\s*\{/g)].map(([, name = ""]) => name);
  return names
    .filter((name) => tool.startsWith(`${name.replace(/[^\w-]/g, "_")}_`))
    .sort((a, b) => b.length - a.length)[0];
}
