import { join } from "node:path";
import { type ClientSetup, type Launcher, restartStep, settingsFolder } from "../shared/settings/client-setup.ts";
import { type JsonLayout, jsonEditor } from "../shared/settings/json-editor.ts";
import { serverCommand } from "../shared/settings/launch.ts";
import { CAPTURE_SECONDS, flatHooks, HOOK_SECONDS, type Hook, serverIn } from "../shared/settings/layouts.ts";
import { HOOKS_FILE } from "./places.ts";
import { profile } from "./profile.ts";

const NAME = "copilot";
const CHECKED_TOOLS = "Bash|[Pp]ower[Ss]hell|Edit|Write";
/** Only an MCP tool has a hyphen in its name. */
const OUTSIDE_TOOLS = "Web(Fetch|Search)|web_(fetch|search)|.*-.*";

/** Events that are spelt so get the same fields from the CLI as from VS Code. VS Code ignores the matchers. */
const HOOKS: Hook[] = [
  { event: "SessionStart", timeout: HOOK_SECONDS },
  { event: "UserPromptSubmit", timeout: HOOK_SECONDS },
  { event: "PreToolUse", matcher: CHECKED_TOOLS, timeout: HOOK_SECONDS },
  {
    event: "PostToolUse",
    matcher: `${CHECKED_TOOLS}|Read|read_(bash|powershell)|exit_plan_mode|${OUTSIDE_TOOLS}`,
    timeout: HOOK_SECONDS,
  },
  { event: "PostToolUseFailure", matcher: OUTSIDE_TOOLS, timeout: HOOK_SECONDS },
  { event: "SubagentStart", timeout: HOOK_SECONDS },
  { event: "PreCompact", timeout: HOOK_SECONDS },
  { event: "Stop", timeout: CAPTURE_SECONDS },
  { event: "SessionEnd", timeout: CAPTURE_SECONDS },
];

/** The CLI refuses a tool call whose hook fails, so the line must succeed even where Kedge has gone. */
function hooksLayout(launcher: Launcher): JsonLayout {
  const { entries, find } = flatHooks(NAME, HOOKS, launcher);
  return {
    entries: entries.map((entry) => {
      const { command, ...options } = entry.value as { command: string };
      const line = launcher.isWindows ? `${command} ; exit 0` : command;
      return { ...entry, value: { type: "command", command: line, ...options } };
    }),
    find,
    header: { key: "version", value: 1, of: "hooks" },
    obstacles: (lookup) =>
      lookup("disableAllHooks") === true ? ['"disableAllHooks" stops Kedge\'s hooks. Remove that setting.'] : [],
  };
}

export const copilot: ClientSetup = {
  name: NAME,
  files(context) {
    const { launcher } = context;
    const folder = settingsFolder(profile, context);
    const server = { type: "stdio", ...serverCommand(launcher, NAME), tools: ["*"] };
    return {
      hooks: { path: join(folder, HOOKS_FILE), editor: jsonEditor(hooksLayout(launcher)) },
      server: { path: join(folder, "mcp-config.json"), editor: jsonEditor(serverIn("mcpServers", server, launcher)) },
    };
  },
  afterInstall: [`${restartStep(profile)} Allow Kedge's MCP tools when it asks.`],
};
