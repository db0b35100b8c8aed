// Entries go on starting what `init` recorded, after the user has moved to another Node or installed another Kedge.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Launcher } from "../clients/shared/settings/client-setup.ts";
import { readIfPresent } from "../platform/durable.ts";

const WAIT_MS = 10_000;

/** Kedge's SQLite module loads in the Node that is running, and so in no Node with another module version. */
function loadsOurModules(node: string): boolean {
  const options = { encoding: "utf8", timeout: WAIT_MS, windowsHide: true } as const;
  const { stdout } = spawnSync(node, ["-e", "process.stdout.write(process.versions.modules)"], options);
  return stdout === process.versions.modules;
}

/** The Nodes that entries start this installation with, but that cannot run it. `launched` alternates Node and script. */
export function unfitNodes(launched: string[], launcher: Launcher): string[] {
  const nodes = new Set(launched.filter((_, index) => index % 2 === 0 && launched[index + 1] === launcher.script));
  return [...nodes].filter((node) => node !== launcher.node && existsSync(node) && !loadsOurModules(node));
}

/** A script is in its package's `dist`. */
function versionOf(script: string): string | undefined {
  const manifest = readIfPresent(join(script, "..", "..", "package.json"));
  return /"version":\s*"([\w.+-]+)"/.exec(manifest?.toString() ?? "")?.[1];
}

/** The copies of Kedge that entries start, and that are of another version than this one. */
export function otherVersions(launched: string[], launcher: Launcher): { script: string; version: string }[] {
  const scripts = new Set(launched.filter((script, index) => index % 2 === 1 && script !== launcher.script));
  return [...scripts].flatMap((script) => {
    const version = versionOf(script);
    return version && version !== versionOf(launcher.script) ? { script, version } : [];
  });
}
