// Whether the user has trusted Kedge's hooks in Codex, which skips them silently until then.
import { mkdirSync, readdirSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { PRIVATE_FOLDER, readIfPresent, replaceFile } from "../../platform/durable.ts";
import { sha256Hex } from "../../platform/hash.ts";
import { readObject } from "../../platform/json-object.ts";
import { type PendingStep, type SetupContext, settingsFolder } from "../shared/settings/client-setup.ts";
import { lookupIn } from "../shared/settings/json-editor.ts";
import { hooksInGroups } from "../shared/settings/layouts.ts";
import { tomlValue } from "../shared/settings/toml-editor.ts";
import { profile } from "./profile.ts";

export const TRUST = "Start Codex, open /hooks and trust Kedge's hooks: it skips them silently until you do.";

/** What Codex records of a hook that its user has reviewed. */
interface HookState {
  trusted_hash?: string;
  enabled?: boolean;
}

const textOf = (path: string) => new TextDecoder().decode(readIfPresent(path));

const snakeCase = (name: string) => name.replace(/\B[A-Z]/g, "_$&").toLowerCase();

/** Sessions are filed by year, month and day, and named by their time. */
function latestSessionMs(path: string): number {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.mtimeMs ?? 0;
  const names = readdirSync(path).filter((name) => /^(\d+$|rollout-)/.test(name));
  const last = names.sort().at(-1);
  return last ? latestSessionMs(join(path, last)) : 0;
}

/** Each of Kedge's hooks: a hash of its entry, and Codex's own hash of what its user has trusted in that place. */
function hooksWithTrust(context: SetupContext): { entry: string; trusted: string | undefined }[] {
  const home = settingsFolder(profile, context);
  const hooksFile = join(home, "hooks.json");
  const states = (tomlValue(textOf(join(home, "config.toml")), ["hooks", "state"]) ?? {}) as Record<string, HookState>;
  const lookup = lookupIn(textOf(hooksFile));
  return hooksInGroups(lookup, context.launcher).map(({ path }) => {
    const [, event, group, , hook] = path;
    const state = [hooksFile, join(realpathSync(home), "hooks.json")]
      .map((file) => states[`${file}:${snakeCase(String(event))}:${group}:${hook}`])
      .find((one) => one?.trusted_hash !== undefined && one.enabled !== false);
    const entry = JSON.stringify([lookup(...path.slice(0, 3), "matcher"), lookup(...path)]);
    return { entry: sha256Hex(entry), trusted: state?.trusted_hash };
  });
}

/** The entry that each of Codex's hashes was first seen with. Once `init` has changed it, that trust no longer holds. */
const trustFile = ({ kedgeHome }: SetupContext): string => join(kedgeHome, "codex-trust.json");
const readTrust = (context: SetupContext): Record<string, string> => readObject(trustFile(context)) ?? {};

export function noteTrust(context: SetupContext): void {
  const seen = hooksWithTrust(context).flatMap(({ entry, trusted }) => (trusted ? [[trusted, entry]] : []));
  if (seen.length === 0) return;
  mkdirSync(context.kedgeHome, PRIVATE_FOLDER);
  replaceFile(trustFile(context), JSON.stringify({ ...Object.fromEntries(seen), ...readTrust(context) }));
}

export function untrustedHooks(context: SetupContext): PendingStep | undefined {
  const home = settingsFolder(profile, context);
  const hooksFile = join(home, "hooks.json");
  const [hooks, known] = [hooksWithTrust(context), readTrust(context)];
  const count = hooks.filter(({ entry, trusted }) => !trusted || (known[trusted] ?? entry) !== entry).length;
  if (count === 0) return undefined;
  return {
    message: `Codex does not trust ${count} of the ${hooks.length} hooks that Kedge has in ${hooksFile}.`,
    remedy: TRUST,
    isOverdue: latestSessionMs(join(home, "sessions")) > statSync(hooksFile).mtimeMs,
  };
}
