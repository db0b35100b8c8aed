import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { planInstall } from "../../src/setup/clients.ts";
import { filesHolding, writeFiles } from "../support/sandbox.js";
import { createHome, SETTINGS, STATE } from "./home.js";

const commandsOf = (groups) => groups.flatMap(({ hooks }) => hooks.map(({ command }) => command));

test("adds the hooks, the MCP server and its permission, in private files", () => {
  const home = createHome();
  const { program, script } = home.context.launcher;
  home.install({ launcher: { program, script, args: ["--store", "/stores/a"] } });

  const hooks = [
    {
      type: "command",
      command: expect.stringMatching(/ hook claude --store \/stores\/a --with-server \|\| /),
      timeout: 10,
    },
  ];
  const capturing = [{ hooks: [{ ...hooks[0], timeout: 7 }] }];
  const input = expect.objectContaining({ client: "claude", key: expect.stringMatching(/^[0-9a-f]{32}$/) });
  const served = [{ type: "mcp_tool", server: "kedge", tool: "hook", input, timeout: 10 }];
  const always = [{ matcher: "*", hooks }];
  expect(home.json(SETTINGS)).toEqual({
    hooks: {
      SessionStart: always,
      UserPromptSubmit: [{ hooks: served }],
      PreToolUse: [{ matcher: expect.stringContaining("Bash"), hooks: served }],
      PostToolUse: [{ matcher: expect.stringContaining("Read|Edit"), hooks: served }],
      SubagentStart: always,
      PreCompact: always,
      PostToolUseFailure: [{ matcher: expect.stringContaining("Bash"), hooks: served }],
      Stop: capturing,
      SessionEnd: capturing,
    },
    permissions: { allow: ["mcp__kedge"] },
  });
  const args = [script, "mcp", "--host", "claude", "--store", "/stores/a"];
  expect(home.json(STATE)).toEqual({
    mcpServers: { kedge: { type: "stdio", command: program, args, alwaysLoad: true } },
  });
  expect(statSync(home.path(STATE)).mode & 0o777).toBe(0o600);
});

test("a plan writes nothing, and lists only the files that would change", () => {
  const home = createHome();
  expect(planInstall(["claude", "claude"], home.context).clients).toEqual([
    { name: "claude", files: [home.path(SETTINGS), home.path(STATE)], notes: [expect.stringContaining("Restart")] },
  ]);
  expect(home.snapshot().names).toEqual([]);
  expect(existsSync(home.context.kedgeHome)).toBe(false);

  home.install();
  expect(planInstall(["claude"], home.context).clients).toEqual([{ name: "claude", files: [], notes: [] }]);
});

test("keeps what the client wrote between the plan and its application", () => {
  const home = createHome({ [STATE]: "{}" });
  const plan = planInstall(["claude"], home.context);
  home.edit(STATE, (state) => Object.assign(state, { numStartups: 2 }));
  plan.apply();
  expect(Object.keys(home.json(STATE))).toEqual(["numStartups", "mcpServers"]);
});

test.each(["two words", "it's", 'say "hi"', "$HOME `id` $(id)", "back\\slash", "记忆 é", "a;b&c*!~", "new\nline"])(
  "the shell runs a hook from a folder named %j",
  (folder) => {
    const home = createHome();
    const launcher = {
      program: join(home.root, folder, "node"),
      script: join(home.root, folder, "kedge.cjs"),
      args: [folder],
    };
    writeFiles(home.root, { [join(folder, "kedge.cjs")]: "console.log(JSON.stringify(process.argv.slice(2)))" });
    symlinkSync(process.execPath, launcher.program);
    home.install({ launcher });

    const [command] = commandsOf(home.json(SETTINGS).hooks.SessionStart);
    expect(JSON.parse(execFileSync("/bin/sh", ["-c", command], { env: {} }))).toEqual([
      "hook",
      "claude",
      folder,
      "--with-server",
    ]);
    home.uninstall();
    expect(home.snapshot().names).toEqual([]);
  },
);

test("replaces entries with an outdated path, keeping the server's own variables", () => {
  const home = createHome();
  home.install({ launcher: { program: "/old/node", script: "/old place/kedge.cjs", args: [] } });
  home.edit(STATE, (state) => Object.assign(state.mcpServers.kedge, { env: { A: "1" } }));
  home.install();

  expect(home.read(SETTINGS) + home.read(STATE)).not.toContain("/old");
  expect(Object.values(home.json(SETTINGS).hooks).map((groups) => groups.length)).toEqual(Array(9).fill(1));
  expect(home.json(STATE).mcpServers.kedge).toMatchObject({ command: process.execPath, env: { A: "1" } });
});

test("removes Kedge's doubled and retired hooks, and nobody else's", () => {
  const old = { type: "command", command: "/old/node /old/kedge.cjs hook claude" };
  const other = { type: "command", command: "/bin/node /opt/kedge/other.js hook claude" };
  const hooks = {
    SessionStart: [{ hooks: [old, other] }, { hooks: [old] }, { hooks: [old] }],
    Retired: [{ hooks: [old] }],
  };
  const home = createHome({ [SETTINGS]: JSON.stringify({ hooks }) });
  home.install();

  const after = home.json(SETTINGS).hooks;
  expect(commandsOf(after.SessionStart)).toEqual([
    other.command,
    expect.stringContaining(home.context.launcher.script),
  ]);
  expect(after).not.toHaveProperty("Retired");
});

test("follows the file's indentation and line endings, and leaves a comment beside its value", () => {
  const home = createHome({ [STATE]: '\uFEFF{\r\n\t"theme": "dark" // easier to read\r\n}\r\n' });
  home.install();
  const text = home.read(STATE);
  expect(text).toMatch(/^\uFEFF\{\r\n\t"theme": "dark", \/\/ easier to read\r\n\t"mcpServers": \{\r\n\t\t"kedge"/);
  expect(text).not.toMatch(/[^\r]\n|\n /);
});

test.each(['{ /* mine */ "a": 1 }', '{ "a": 1, }'])("warns that the client ignores %s", (text) => {
  const [{ notes }] = planInstall(["claude"], createHome({ [SETTINGS]: text }).context).clients;
  expect(notes).toContainEqual(expect.stringContaining("ignores this whole file"));
});

test("honours CLAUDE_CONFIG_DIR", () => {
  const home = createHome();
  home.install({ env: { CLAUDE_CONFIG_DIR: home.path("work") } });
  expect(home.snapshot().names).toEqual(["work", "work/.claude.json", "work/settings.json"]);
});

test("keeps nothing of the settings under Kedge's home", () => {
  const home = createHome({
    [SETTINGS]: '{ "env": { "TOKEN": "hunter2" }, "hooks": { /* hunter2 */ } }',
    [STATE]: '{ "mcpServers": { "hunter2": { "command": "hunter2" } } }',
  });
  home.install();
  expect(filesHolding(home.context.kedgeHome, "hunter2")).toEqual([]);
});

test.each([
  { fault: "a missing comma", file: STATE, text: '{\n"a": 1\n"b": 2}', says: "line 3: it is not valid JSON (comma" },
  { fault: "a cut-off file", file: SETTINGS, text: '{\n"a": {', says: "line 2: it is not valid JSON" },
  { fault: "a list at the top", file: STATE, text: "[]", says: "line 1: the top level must be an object" },
  { fault: "null for an object", file: SETTINGS, text: '{\n"hooks": null}', says: 'line 2: "hooks" must be an object' },
  {
    fault: "a string for a list",
    file: SETTINGS,
    text: '{"permissions": {\n\n"allow": "Bash"}}',
    says: 'line 3: "permissions.allow" must be a list',
  },
  {
    fault: "another server named kedge",
    file: STATE,
    text: '{"mcpServers": {\n"kedge": {"command": "other"}}}',
    says: 'line 2: "mcpServers.kedge" is taken',
  },
  { fault: "Latin-1", file: STATE, text: Buffer.from('{\n"a": "é"}', "latin1"), says: "line 2: it is not UTF-8" },
])("refuses $fault and touches nothing", ({ file, text, says }) => {
  const home = createHome({ [file]: text });
  const before = home.snapshot();
  expect(() => home.install()).toThrow(
    expect.objectContaining({
      code: "INVALID_SETTINGS",
      message: expect.stringContaining(`${home.path(file)}, ${says}`),
      remedy: expect.stringContaining("run the command again"),
    }),
  );
  expect(home.snapshot()).toEqual(before);
});

test("refuses a folder in a file's place", () => {
  const home = createHome();
  mkdirSync(home.path(STATE));
  expect(() => home.install()).toThrow(`${home.path(STATE)} cannot be edited`);
  expect(home.snapshot().names).toEqual([STATE]);
});

test("refuses an unknown client", () => {
  expect(() => planInstall(["emacs"], createHome().context)).toThrow(
    expect.objectContaining({ code: "INVALID_INPUT" }),
  );
});
