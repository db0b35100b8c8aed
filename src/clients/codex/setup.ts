// Kedge's entries in Codex's settings, and whether the user has trusted its hooks.
import { mkdirSync, readdirSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { PRIVATE_FOLDER, readIfPresent, replaceFile } from "../../platform/durable.ts";
import { sha256Hex } from "../../platform/hash.ts";
import { readObject } from "../../platform/json-object.ts";
import {
  type ClientSetup,
  type PendingStep,
  type SetupContext,
  settingsFolder,
} from "../shared/settings/client-setup.ts";
import { jsonEditor, lookupIn } from "../shared/settings/json-editor.ts";
import { isStrictJson } from "../shared/settings/json-text.ts";
import { launchedByServer, SERVER, serverCommand } from "../shared/settings/launch.ts";
import { CAPTURE_SECONDS, groupedHooks, HOOK_SECONDS, type Hook, hooksInGroups } from "../shared/settings/layouts.ts";
import { tomlEditor, tomlValue } from "../shared/settings/toml-editor.ts";
import { profile } from "./profile.ts";

const NAME = "codex";
/** The most that Codex allows. */
const SESSION_END_SECONDS = 3;
/** Codex starts a server with only the variables that it is told to pass on. */
const FORWARDED = [
  "KEDGE",
  "KEDGE_ATTENDED",
  "KEDGE_HOME",
  "KEDGE_STORE",
  "KEDGE_HUB_URL",
  "KEDGE_HUB_TOKEN",
  "KEDGE_PROJECT",
];
const TRUST = "Start Codex, open /hooks and trust Kedge's hooks: it skips them silently until you do.";

const HOOKS: Hook[] = [
  { event: "SessionStart", timeout: HOOK_SECONDS },
  { event: "UserPromptSubmit", timeout: HOOK_SECONDS, fields: ["permission_mode", "prompt"] },
  {
    event: "PostToolUse",
    matcher: "^(Bash|apply_patch|web.*|read_mcp_resource|mcp__.*)$",
    timeout: HOOK_SECONDS,
    fields: ["tool_name", "tool_input", "tool_response"],
  },
  { event: "SubagentStart", timeout: HOOK_SECONDS },
  { event: "PreCompact", timeout: HOOK_SECONDS },
  { event: "Stop", timeout: CAPTURE_SECONDS },
  { event: "SessionEnd", timeout: SESSION_END_SECONDS },
];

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

function noteTrust(context: SetupContext): void {
  const seen = hooksWithTrust(context).flatMap(({ entry, trusted }) => (trusted ? [[trusted, entry]] : []));
  if (seen.length === 0) return;
  mkdirSync(context.kedgeHome, PRIVATE_FOLDER);
  replaceFile(trustFile(context), JSON.stringify({ ...Object.fromEntries(seen), ...readTrust(context) }));
}

function untrustedHooks(context: SetupContext): PendingStep | undefined {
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

export const codex: ClientSetup = {
  name: NAME,
  files(context, key) {
    const { launcher } = context;
    const folder = settingsFolder(profile, context);
    const forwarded = [...FORWARDED, ...Object.keys(context.env).filter((name) => name.startsWith("KEDGE_"))];
    const hooks = jsonEditor({
      ...groupedHooks(NAME, HOOKS, launcher, { key }),
      obstacles: (_, text) =>
        isStrictJson(text)
          ? []
          : ["Codex cannot read this file while it has comments or trailing commas. Remove them."],
    });
    const server = tomlEditor({
      label: "the MCP server",
      path: ["mcp_servers", SERVER],
      values: ({ env_vars: own, default_tools_approval_mode: approval }) => ({
        ...serverCommand(launcher, NAME),
        env_vars: [...new Set([...(Array.isArray(own) ? own : []), ...forwarded])],
        // Otherwise `forget` fails where Codex may not ask for approval.
        default_tools_approval_mode: approval ?? "approve",
      }),
      launched: ({ command, args }) => launchedByServer([command, args].flat(), launcher),
      obstacles: (text) =>
        tomlValue(text, ["features", "hooks"]) === false
          ? ['"features.hooks = false" stops Kedge\'s hooks too. Remove that setting.']
          : [],
    });
    return {
      hooks: { path: join(folder, "hooks.json"), editor: hooks },
      server: { path: join(folder, "config.toml"), editor: server },
    };
  },
  serverHooks: {
    since: "0.177.3",
    isSwitchedOff: (text) => tomlValue(text, ["mcp_servers", SERVER, "enabled"]) === false,
  },
  afterInstall: [TRUST],
  beforeChange: noteTrust,
  waitsFor: untrustedHooks,
};
