// Decides whether `init` has a client send its prompt and tool hooks to the MCP server, or run them as commands.
import { spawnSync } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PROFILES } from "../clients/profiles.ts";
import type { ClientProfile } from "../clients/shared/profile.ts";
import { type ClientSetup, InvalidSettings, type SetupContext } from "../clients/shared/settings/client-setup.ts";
import { systemCode } from "../model/errors.ts";
import { readIfPresent } from "../platform/durable.ts";
import { removeTree } from "../platform/os/held-files.ts";
import { commandFor, findOnPath } from "../platform/os/programs.ts";

const VERSION_WAIT_MS = 5000;

/** Even for this a client may write to its own folder, so it is given an empty one. */
function askVersion(path: string, { home }: ClientProfile, env: NodeJS.ProcessEnv): string | undefined {
  const cwd = mkdtempSync(join(tmpdir(), "kedge-"));
  try {
    const own = { ...env, ...(home.variable && { [home.variable]: cwd }) };
    const { stdout } = spawnSync(
      ...commandFor(path, ["--version"], { cwd, env: own, encoding: "utf8", timeout: VERSION_WAIT_MS }),
    );
    return /\b\d{1,9}\.\d{1,9}\.\d{1,9}/.exec(stdout ?? "")?.[0];
  } finally {
    removeTree(cwd);
  }
}

/** A client that is not on PATH is an editor's or an app's, which updates itself, or has yet to be installed. */
function isOlderThan(oldest: string, profile: ClientProfile, { env }: SetupContext): boolean {
  const path = findOnPath(profile.program, env);
  const version = path ? askVersion(path, profile, env) : oldest;
  return !version || version.localeCompare(oldest, "en", { numeric: true }) < 0;
}

export function canUseServer(client: ClientSetup, context: SetupContext): boolean {
  const { serverHooks } = client;
  const { server } = client.files(context);
  if (!serverHooks || !server) return false;
  try {
    if (serverHooks.isSwitchedOff(new TextDecoder().decode(readIfPresent(server.path)))) return false;
  } catch (error) {
    // Planning the file's edit refuses it, with its name.
    if (!(error instanceof InvalidSettings || systemCode(error))) throw error;
  }
  return !isOlderThan(serverHooks.since, PROFILES[client.name], context);
}
