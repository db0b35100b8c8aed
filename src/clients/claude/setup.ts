import { join } from "node:path";
import { fieldsOf } from "../../model/fields.ts";
import { parseFields } from "../shared/session-log/record-fields.ts";
import { type ClientSetup, restartStep, settingsFolder } from "../shared/settings/client-setup.ts";
import { jsonEditor, type Lookup } from "../shared/settings/json-editor.ts";
import { isStrictJson } from "../shared/settings/json-text.ts";
import { SERVER, serverCommand } from "../shared/settings/launch.ts";
import { CAPTURE_SECONDS, groupedHooks, HOOK_SECONDS, type Hook, serverIn } from "../shared/settings/layouts.ts";
import { profile } from "./profile.ts";

const NAME = "claude";
const EDIT_TOOLS = "Edit|MultiEdit|Write|NotebookEdit";
const SHELL_TOOLS = "Bash|PowerShell";
const OUTSIDE_TOOLS = "WebFetch|WebSearch|ReadMcpResourceTool|mcp__.*";
const TOOL_FIELDS = ["agent_id", "tool_name", "tool_input"];

const HOOKS: Hook[] = [
  { event: "SessionStart", matcher: "*", timeout: HOOK_SECONDS },
  { event: "UserPromptSubmit", timeout: HOOK_SECONDS, fields: ["agent_id", "prompt"] },
  {
    event: "PreToolUse",
    matcher: `^(${EDIT_TOOLS}|${SHELL_TOOLS}|Monitor)$`,
    timeout: HOOK_SECONDS,
    fields: TOOL_FIELDS,
  },
  {
    event: "PostToolUse",
    matcher: `^(Read|${EDIT_TOOLS}|${SHELL_TOOLS}|ExitPlanMode|${OUTSIDE_TOOLS})$`,
    timeout: HOOK_SECONDS,
    fields: [...TOOL_FIELDS, "tool_response"],
  },
  {
    event: "PostToolUseFailure",
    matcher: `^(${SHELL_TOOLS}|${OUTSIDE_TOOLS})$`,
    timeout: HOOK_SECONDS,
    fields: [...TOOL_FIELDS, "error", "is_interrupt"],
  },
  { event: "SubagentStart", matcher: "*", timeout: HOOK_SECONDS },
  { event: "PreCompact", matcher: "*", timeout: HOOK_SECONDS },
  { event: "Stop", timeout: CAPTURE_SECONDS },
  { event: "SessionEnd", timeout: CAPTURE_SECONDS },
];

const PERMISSION = {
  label: "the permission for Kedge's tools",
  container: ["permissions", "allow"],
  value: `mcp__${SERVER}`,
};

export const claude: ClientSetup = {
  name: NAME,
  files(context, key) {
    const { launcher, env, userHome } = context;
    const folder = settingsFolder(profile, context);
    // Without alwaysLoad the model sees only the tools' names until it searches for them.
    const server = { type: "stdio", ...serverCommand(launcher, NAME), alwaysLoad: true };
    return {
      hooks: {
        path: join(folder, "settings.json"),
        editor: jsonEditor({
          ...groupedHooks(NAME, HOOKS, launcher, { key, onWindows: "no shell" }),
          grants: [PERMISSION],
          obstacles,
        }),
        hasLock: true,
      },
      server: {
        path: join(env.CLAUDE_CONFIG_DIR ? folder : userHome, ".claude.json"),
        editor: jsonEditor(serverIn("mcpServers", server, launcher)),
        hasLock: true,
      },
    };
  },
  serverHooks: { since: "2.1.358", isSwitchedOff },
  afterInstall: [restartStep(profile)],
};

/** `/mcp` switches a server off for one project, but hooks are set for all. */
function isSwitchedOff(text: string): boolean {
  const projects = Object.values(fieldsOf(parseFields(text)?.projects));
  return projects.flatMap((project) => fieldsOf(project).disabledMcpServers).includes(SERVER);
}

function obstacles(lookup: Lookup, text: string): string[] {
  if (!isStrictJson(text)) {
    return ["Claude Code ignores this whole file while it has comments or trailing commas. Remove them."];
  }
  return lookup("disableAllHooks") === true ? ['"disableAllHooks" stops Kedge\'s hooks too. Remove that setting.'] : [];
}
