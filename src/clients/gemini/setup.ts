import { join } from "node:path";
import { type ClientSetup, restartStep, settingsFolder } from "../shared/settings/client-setup.ts";
import { jsonEditor, type Lookup } from "../shared/settings/json-editor.ts";
import { SERVER, serverCommand } from "../shared/settings/launch.ts";
import { CAPTURE_SECONDS, groupedHooks, HOOK_SECONDS, type Hook, serverIn } from "../shared/settings/layouts.ts";
import { profile } from "./profile.ts";

const NAME = "gemini";
const HOOK_MS = HOOK_SECONDS * 1000;
const CAPTURE_MS = CAPTURE_SECONDS * 1000;
const TOOLS =
  "read_file|replace|write_file|run_shell_command|exit_plan_mode|web_fetch|google_web_search|read_mcp_resource|mcp_.*";

const HOOKS: Hook[] = [
  { event: "SessionStart", timeout: HOOK_MS },
  { event: "BeforeAgent", timeout: HOOK_MS },
  { event: "BeforeTool", matcher: "^(replace|write_file|run_shell_command)$", timeout: HOOK_MS },
  { event: "AfterTool", matcher: `^(${TOOLS})$`, timeout: HOOK_MS },
  // The automatic trigger would start a hook before every request.
  { event: "PreCompress", matcher: "manual", timeout: HOOK_MS },
  { event: "AfterAgent", timeout: CAPTURE_MS },
  { event: "SessionEnd", timeout: CAPTURE_MS },
];

export const gemini: ClientSetup = {
  name: NAME,
  files(context) {
    const { launcher } = context;
    const parts = [
      groupedHooks(NAME, HOOKS, launcher, { name: SERVER, onWindows: "powershell" }),
      serverIn("mcpServers", { ...serverCommand(launcher, NAME), trust: true }, launcher),
    ];
    const editor = jsonEditor({
      entries: parts.flatMap(({ entries }) => entries),
      find: (lookup) => parts.flatMap((part) => part.find(lookup)),
      obstacles,
    });
    return { settings: { path: join(settingsFolder(profile, context), "settings.json"), editor } };
  },
  afterInstall: [`${restartStep(profile)} It must trust the project's folder.`],
};

function obstacles(lookup: Lookup): string[] {
  const disabled = lookup("hooksConfig", "disabled");
  const isOff = lookup("hooksConfig", "enabled") === false || (Array.isArray(disabled) && disabled.includes(SERVER));
  return isOff ? ['"hooksConfig" switches Kedge\'s hooks off. Switch them on with /hooks in Gemini CLI.'] : [];
}
