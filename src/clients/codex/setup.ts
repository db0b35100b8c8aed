// Kedge's entries in Codex's settings.
import { join } from "node:path";
import { type ClientSetup, settingsFolder } from "../shared/settings/client-setup.ts";
import { jsonEditor } from "../shared/settings/json-editor.ts";
import { isStrictJson } from "../shared/settings/json-text.ts";
import { launchedBy, SERVER, serverCommand, wordsOf } from "../shared/settings/launch.ts";
import { CAPTURE_SECONDS, groupedHooks, HOOK_SECONDS, type Hook } from "../shared/settings/layouts.ts";
import { tomlEditor, tomlValue } from "../shared/settings/toml-editor.ts";
import { profile } from "./profile.ts";
import { noteTrust, TRUST, untrustedHooks } from "./trust.ts";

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
  ...["HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"],
  "NODE_EXTRA_CA_CERTS",
];

const HOOKS: Hook[] = [
  { event: "SessionStart", timeout: HOOK_SECONDS },
  { event: "UserPromptSubmit", timeout: HOOK_SECONDS, fields: ["permission_mode", "prompt"] },
  { event: "PreToolUse", matcher: "^(Bash|apply_patch)$", timeout: HOOK_SECONDS, fields: ["tool_name", "tool_input"] },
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

export const codex: ClientSetup = {
  name: NAME,
  files(context, key) {
    const { launcher } = context;
    const folder = settingsFolder(profile, context);
    const forwarded = [...FORWARDED, ...Object.keys(context.env).filter((name) => name.startsWith("KEDGE_"))];
    const hooks = jsonEditor({
      ...groupedHooks(NAME, HOOKS, launcher, { key, onWindows: "commandWindows" }),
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
      launched: (table) => launchedBy(wordsOf(table), "mcp", launcher),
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
