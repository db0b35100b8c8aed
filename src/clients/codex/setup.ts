// Kedge's entries in Codex's settings, and whether the user has trusted its hooks.
import { readdirSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { readIfPresent } from "../../platform/durable.ts";
import {
  type ClientSetup,
  type PendingStep,
  type SetupContext,
  settingsFolder,
} from "../shared/settings/client-setup.ts";
import { type Found, jsonEditor, lookupIn } from "../shared/settings/json-editor.ts";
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

function untrustedHooks(context: SetupContext): PendingStep | undefined {
  const home = settingsFolder(profile, context);
  const hooksFile = join(home, "hooks.json");
  const states = (tomlValue(textOf(join(home, "config.toml")), ["hooks", "state"]) ?? {}) as Record<string, HookState>;
  const spellings = [hooksFile, join(realpathSync(home), "hooks.json")];
  const isTrusted = ({ path: [, event, group, , hook] }: Found) =>
    spellings.some((file) => {
      const state = states[`${file}:${snakeCase(String(event))}:${group}:${hook}`];
      return state?.trusted_hash !== undefined && state.enabled !== false;
    });
  const hooks = hooksInGroups(lookupIn(textOf(hooksFile)), context.launcher);
  const count = hooks.filter((hook) => !isTrusted(hook)).length;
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
  waitsFor: untrustedHooks,
};
