import { execFileSync } from "node:child_process";
import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { parse } from "jsonc-parser";
import { expect, test } from "vitest";
import { CLIENT_NAMES } from "../../src/clients/names.ts";
import { detectClients, planInstall } from "../../src/setup/clients.ts";
import { createSandbox, writeFiles } from "../support/sandbox.js";
import { createHome } from "./home.js";

const GROUP = '[{ "hooks": [{ "type": "command", "command": "say done" }] }]';
const PLUGIN = ".config/opencode/plugins/kedge.js";

/** Settings that hold others' entries, and comments where the client allows them. */
const THEIRS = {
  ".claude/settings.json": `{ "hooks": { "Stop": ${GROUP} } }`,
  ".codex/hooks.json": `{\n\t"hooks": { "Stop": ${GROUP} }\n}\n`,
  ".codex/config.toml": '# mine\nmodel = "é"\n\n[mcp_servers.db] # the database\ncommand = "db"\n',
  ".gemini/settings.json": `{\n  // mine\n  "hooks": { "AfterAgent": ${GROUP} },\n  "mcpServers": { "db": {} }\n}\n`,
  ".config/opencode/opencode.json": '{\n  /* mine */\n  "mcp": { "db": { "type": "local" }, },\n}\n',
  ".config/opencode/plugins/other.js": "export const Other = async () => ({});\n",
  ".cursor/hooks.json": '{ "version": 1, "hooks": { "stop": [{ "command": "say done" }] } }\n',
  ".cursor/mcp.json": '{ "mcpServers": { "db": {} } }\n',
  ".copilot/hooks/other.json": '{ "version": 1, "hooks": { "Stop": [{ "command": "say done" }] } }\n',
  ".copilot/mcp-config.json": '{ "mcpServers": { "db": {} } }\n',
};

const saved = (change) => Object.fromEntries(Object.entries(THEIRS).map(([name, text]) => [name, change(text)]));

const HOOK_FILES = [
  { client: "claude", file: ".claude/settings.json", event: "Stop" },
  { client: "codex", file: ".codex/hooks.json", event: "Stop" },
  { client: "gemini", file: ".gemini/settings.json", event: "AfterAgent" },
  { client: "cursor", file: ".cursor/hooks.json", event: "stop" },
];

test.each([
  { settings: "none", files: {} },
  { settings: "empty files", files: saved(() => "") },
  { settings: "others' entries and comments", files: THEIRS },
  { settings: "no last line ending", files: saved((text) => text.trimEnd()) },
  { settings: "a BOM and CRLF", files: saved((text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`) },
])("all clients are set up once, survive a move and are restored to the byte: $settings", ({ files }) => {
  const home = createHome(files, CLIENT_NAMES);
  const before = home.snapshot();
  home.install({ launcher: { program: "/old/node", script: "/old place/kedge.cjs", args: [] } });
  for (const client of CLIENT_NAMES) expect(home.report(client).problems[0]).toContain("which is gone");

  home.install();
  const installed = home.snapshot();
  expect(JSON.stringify(installed)).not.toContain("/old");
  for (const client of CLIENT_NAMES) expect(home.report(client)).toMatchObject({ installed: true, problems: [] });
  home.install();
  expect(home.snapshot()).toEqual(installed);

  home.uninstall();
  expect(home.snapshot()).toEqual(before);
});

test("others' entries and comments stay while Kedge is installed", () => {
  const home = createHome(THEIRS, CLIENT_NAMES);
  home.install();
  for (const { file, event } of HOOK_FILES) {
    expect(parse(home.read(file)).hooks[event]).toEqual([...parse(THEIRS[file]).hooks[event], expect.anything()]);
  }
  expect(home.read(".codex/config.toml")).toContain(THEIRS[".codex/config.toml"]);
  expect(home.read(".gemini/settings.json")).toContain("// mine");
  expect(home.read(".config/opencode/opencode.json")).toContain("/* mine */");
  expect(detectClients(home.context)).toEqual(CLIENT_NAMES);
});

test.each(["two words", `it's "so"`, "记忆 é", "back\\slash"])("every client can start Kedge from %j", (folder) => {
  const home = createHome({}, CLIENT_NAMES);
  const launcher = { program: join(home.root, folder, "node"), script: join(home.root, folder, "kedge.cjs"), args: [] };
  writeFiles(home.root, { [join(folder, "kedge.cjs")]: "console.log(process.argv.slice(2).join())" });
  symlinkSync(process.execPath, launcher.program);
  home.install({ launcher });

  for (const { client, file, event } of HOOK_FILES) {
    const [entry] = home.json(file).hooks[event];
    const { command } = entry.hooks?.[0] ?? entry;
    expect(execFileSync("/bin/sh", ["-c", command], { env: {}, encoding: "utf8" })).toMatch(
      new RegExp(`^hook,${client}(,--with-server)?\n$`),
    );
  }
  // Inspection reads each path back from its file, and looks for it on disk.
  for (const client of CLIENT_NAMES) expect(home.report(client)).toMatchObject({ installed: true, problems: [] });
  home.uninstall();
  expect(home.snapshot().names).toEqual([]);
});

test.each([
  ...HOOK_FILES.map(({ client, file, event }) => ({
    client,
    says: `lacks the ${event} hook`,
    spoil: (home) => home.edit(file, ({ hooks }) => delete hooks[event]),
  })),
  { client: "opencode", says: "lacks this version's plugin", spoil: (home) => rmSync(home.path(PLUGIN)) },
  { client: "codex", says: "lacks the MCP server", spoil: (home) => rmSync(home.path(".codex/config.toml")) },
])("$client $says until init runs again", ({ client, says, spoil }) => {
  const home = createHome({}, [client]);
  home.install();
  spoil(home);
  expect(home.report(client).problems).toEqual([expect.stringContaining(says)]);
  home.install();
  expect(home.report(client).problems).toEqual([]);
});

test("status and doctor go red when a hook entry is gone", () => {
  const box = createSandbox({ init: false });
  const { clients } = box.json(["init", "--host", CLIENT_NAMES.join()]);
  expect(clients.map(({ name }) => name)).toEqual(CLIENT_NAMES);
  const exitCodes = () => ["status", "doctor"].map((command) => box.run([command]).status);
  expect(exitCodes()).toEqual([0, 0]);
  rmSync(join(box.home, ".cursor/hooks.json"));
  expect(exitCodes()).toEqual([1, 1]);
});

test.each([
  { client: "claude", file: ".claude/settings.json", event: "PostToolUse", tools: ["WebFetch", "mcp__wiki__page"] },
  { client: "claude", file: ".claude/settings.json", event: "PostToolUseFailure", tools: ["Bash", "mcp__wiki__page"] },
  { client: "codex", file: ".codex/hooks.json", event: "PostToolUse", tools: ["Bash", "mcp__wiki__page"] },
  { client: "gemini", file: ".gemini/settings.json", event: "AfterTool", tools: ["web_fetch", "mcp_wiki_page"] },
])("$client's $event hook hears $tools, and not every tool", ({ client, file, event, tools }) => {
  const home = createHome({}, [client]);
  home.install();
  const matcher = new RegExp(home.json(file).hooks[event][0].matcher);
  expect([...tools, "TodoWrite"].filter((tool) => matcher.test(tool))).toEqual(tools);
});

test("Gemini CLI's timeouts are in milliseconds, and its switch for hooks is noticed", () => {
  const home = createHome({ ".gemini/settings.json": '{ "hooksConfig": { "enabled": false } }' }, ["gemini"]);
  home.install();
  expect(home.json(".gemini/settings.json").hooks.AfterAgent[0].hooks[0].timeout).toBe(7000);
  expect(home.report("gemini").problems).toEqual([expect.stringContaining("hooksConfig")]);
});

test("Cursor's version field stays for hooks that others added meanwhile", () => {
  const home = createHome({}, ["cursor"]);
  home.install();
  home.edit(".cursor/hooks.json", ({ hooks }) => hooks.stop.push({ command: "say done" }));
  home.uninstall();
  expect(home.json(".cursor/hooks.json")).toEqual(JSON.parse(THEIRS[".cursor/hooks.json"]));
});

test("somebody else's plugin named kedge.js is refused and kept", () => {
  const home = createHome({ [PLUGIN]: "// my own kedge plugin\n" }, CLIENT_NAMES);
  const before = home.snapshot();
  expect(() => home.install()).toThrow("a plugin that Kedge did not write");
  home.uninstall();
  expect(home.snapshot()).toEqual(before);
});

test.each([
  { client: "codex", variable: "CODEX_HOME", files: ["hooks.json", "config.toml"] },
  { client: "gemini", variable: "GEMINI_CLI_HOME", files: [".gemini/settings.json"] },
  { client: "opencode", variable: "XDG_CONFIG_HOME", files: ["opencode/plugins/kedge.js", "opencode/opencode.json"] },
])("$client honours $variable", ({ client, variable, files }) => {
  const home = createHome();
  const { clients } = planInstall([client], { ...home.context, env: { [variable]: home.path("moved") } });
  expect(clients[0].files).toEqual(files.map((file) => home.path(`moved/${file}`)));
});
