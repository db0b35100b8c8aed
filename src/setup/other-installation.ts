// Entries go on starting what `init` recorded, after the user has installed another Kedge.
import { join } from "node:path";
import type { Launcher } from "../clients/shared/settings/client-setup.ts";
import { readIfPresent } from "../platform/durable.ts";

/** A script is in its package's `dist`. */
function versionOf(script: string): string | undefined {
  const manifest = readIfPresent(join(script, "..", "..", "package.json"));
  return /"version":\s*"([\w.+-]+)"/.exec(manifest?.toString() ?? "")?.[1];
}

/** The copies of Kedge that entries start, and that are of another version than this one. `launched` alternates Node and script. */
export function otherVersions(launched: string[], launcher: Launcher): { script: string; version: string }[] {
  const scripts = new Set(launched.filter((script, index) => index % 2 === 1 && script !== launcher.script));
  return [...scripts].flatMap((script) => {
    const version = versionOf(script);
    return version && version !== versionOf(launcher.script) ? { script, version } : [];
  });
}
