import { join, resolve } from "node:path";
import type { Client, Launcher, SetupContext } from "./client.ts";
import { type Found, type JsonLayout, jsonEditor, type Lookup, stepsInto } from "./json-editor.ts";
import { isStrictJson } from "./json-text.ts";
import { hookCommand, launchedByHook, launchedByServer, serverCommand } from "./launch.ts";

const NAME = "claude";
const SERVER = "kedge";
const HOOK_TIMEOUT_SECONDS = 10;

const HOOKS: { event: string; matcher?: string }[] = [
  { event: "SessionStart", matcher: "*" },
  { event: "UserPromptSubmit" },
  { event: "PostToolUse", matcher: `Read|Edit|MultiEdit|Write|NotebookEdit|Bash|mcp__${SERVER}__.*` },
  { event: "SubagentStart", matcher: "*" },
  { event: "PreCompact", matcher: "*" },
];

const movedFolder = ({ env }: SetupContext) => (env.CLAUDE_CONFIG_DIR ? resolve(env.CLAUDE_CONFIG_DIR) : undefined);

const folder = (context: SetupContext) => movedFolder(context) ?? join(context.userHome, ".claude");

export const claude: Client = {
  name: NAME,
  program: "claude",
  folder,
  files: (context) => ({
    hooks: { path: join(folder(context), "settings.json"), editor: jsonEditor(hooksLayout(context.launcher)) },
    server: {
      path: join(movedFolder(context) ?? context.userHome, ".claude.json"),
      editor: jsonEditor(serverLayout(context.launcher)),
    },
  }),
  afterInstall: ["Restart any Claude Code session that is open."],
};

function hooksLayout(launcher: Launcher): JsonLayout {
  const hooks = [{ type: "command", command: hookCommand(launcher, NAME), timeout: HOOK_TIMEOUT_SECONDS }];
  return {
    entries: HOOKS.map(({ event, ...filter }) => ({
      label: `the ${event} hook`,
      container: ["hooks", event],
      value: { ...filter, hooks },
    })),
    grants: [
      { label: "the permission for Kedge's tools", container: ["permissions", "allow"], value: `mcp__${SERVER}` },
    ],
    find: (lookup) => findHooks(lookup, launcher),
    obstacles: hookObstacles,
  };
}

function hookObstacles(lookup: Lookup, text: string): string[] {
  if (!isStrictJson(text)) {
    return ["Claude Code ignores this whole file while it has comments or trailing commas. Remove them."];
  }
  return lookup("disableAllHooks") === true ? ['"disableAllHooks" stops Kedge\'s hooks too. Remove that setting.'] : [];
}

/** A group is Kedge's only while it holds nobody else's hook. */
function findHooks(lookup: Lookup, launcher: Launcher): Found[] {
  const below = (path: Found["path"]) => stepsInto(lookup(...path)).map((step) => [...path, step]);
  const groups = below(["hooks"]).flatMap(below);
  return groups.flatMap((group) => {
    const hooks = below([...group, "hooks"]);
    const ours = hooks.flatMap((path) => {
      const launched = launchedByHook(lookup(...path, "command"), launcher);
      return launched ? [{ path, launched }] : [];
    });
    const [first] = ours;
    return first && ours.length === hooks.length ? [{ path: group, launched: first.launched }] : ours;
  });
}

function serverLayout(launcher: Launcher): JsonLayout {
  const path = ["mcpServers", SERVER];
  // Without alwaysLoad the model sees only the tools' names until it searches for them.
  const value = { type: "stdio", ...serverCommand(launcher, NAME), alwaysLoad: true };
  return {
    entries: [{ label: "the MCP server", container: ["mcpServers"], key: SERVER, value }],
    find(lookup) {
      const launched = launchedByServer([lookup(...path, "command"), lookup(...path, "args")].flat(), launcher);
      return launched ? [{ path, launched }] : [];
    },
  };
}
