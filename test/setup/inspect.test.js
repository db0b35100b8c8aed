import { chmodSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { CLIENT_NAMES } from "../../src/clients/names.ts";
import { detectClients } from "../../src/setup/clients.ts";
import { inspectClients, unguardedClients } from "../../src/setup/inspect.ts";
import { IS_WINDOWS } from "../support/environment.js";
import { writeFiles } from "../support/sandbox.js";
import { createHome, SETTINGS, STATE } from "./home.js";

test.each([
  { sign: "its settings folder", file: SETTINGS, mode: 0o600, found: ["claude"] },
  { sign: "its program on PATH", file: IS_WINDOWS ? "bin/claude.cmd" : "bin/claude", mode: 0o755, found: ["claude"] },
  { sign: "a file on PATH that cannot run", file: "bin/claude", mode: 0o644, found: [] },
  { sign: "a program off PATH", file: "other/claude", mode: 0o755, found: [] },
])("detects $found from $sign", ({ file, mode, found }) => {
  const home = createHome({ [file]: "" });
  chmodSync(home.path(file), mode);
  expect(detectClients({ ...home.context, env: { PATH: home.path("bin") } })).toEqual(found);
});

test("a client that Kedge was never added to has no problems", () => {
  const { context } = createHome({ [SETTINGS]: "{ broken" });
  expect(inspectClients(context)).toMatchObject(CLIENT_NAMES.map((name) => ({ name, installed: false, problems: [] })));
});

test.each([
  { says: "lacks the PreCompact hook", spoil: (home) => home.edit(SETTINGS, ({ hooks }) => hooks.PreCompact.pop()) },
  { says: "lacks the permission", spoil: (home) => home.edit(SETTINGS, ({ permissions }) => permissions.allow.pop()) },
  { says: "lacks the MCP server", spoil: (home) => rmSync(home.path(STATE)) },
  { says: "kedge.cjs, which is gone", count: 2, spoil: (home) => rmSync(home.context.launcher.script) },
  {
    says: "/it's old/node, which is gone",
    count: 2,
    spoil: (home) => home.install({ launcher: { ...home.context.launcher, program: "/it's old/node" } }),
  },
  {
    says: "disableAllHooks",
    spoil: (home) => home.edit(SETTINGS, (settings) => Object.assign(settings, { disableAllHooks: true })),
  },
  { says: "line 1: it is not valid JSON", spoil: (home) => writeFiles(home.context.userHome, { [STATE]: "{ broken" }) },
])("reports: $says", ({ spoil, says, count = 1 }) => {
  const home = createHome();
  home.install();
  spoil(home);
  const problems = Array(count).fill(expect.stringContaining(says));
  expect(home.report("claude")).toMatchObject({ installed: true, problems });
});

const HOOK_FILES = {
  claude: [SETTINGS, "PreToolUse"],
  gemini: [".gemini/settings.json", "BeforeTool"],
  cursor: [".cursor/hooks.json", "preToolUse"],
  copilot: [".copilot/hooks/kedge.json", "PreToolUse"],
};

test.each(
  Object.entries(HOOK_FILES).flatMap(([client, [file, event]]) => [
    { client, file, says: `the ${event} hook`, spoil: ({ hooks }) => delete hooks[event] },
    {
      ...{ client, file, says: `this version's matcher for the ${event} hook` },
      spoil: ({ hooks }) => Object.assign(hooks[event][0], { matcher: "Write" }),
    },
  ]),
)("$client is unguarded while it lacks $says", ({ client, file, says, spoil }) => {
  const home = createHome({}, [client]);
  home.install();
  home.edit(file, spoil);
  const problems = [`${home.path(file)} lacks ${says}. Run \`kedge init --host ${client}\`.`];
  expect(unguardedClients(home.context)).toEqual([{ name: client, problems }]);
  home.install();
  expect(unguardedClients(home.context)).toEqual([]);
});

test("Codex is unguarded until its user trusts the hooks", () => {
  const home = createHome({}, ["codex"]);
  home.install();
  expect(unguardedClients(home.context)).toEqual([{ name: "codex", problems: [expect.stringContaining("/hooks")] }]);
});

test("a recorded Node other than the running one is no problem", () => {
  const home = createHome({ node: "" });
  home.install({ launcher: { ...home.context.launcher, program: home.path("node") } });
  expect(home.report("claude").problems).toEqual([]);
});

test("notices that every entry has been wiped", () => {
  const home = createHome();
  home.install();
  for (const file of [SETTINGS, STATE]) rmSync(home.path(file));
  const [{ installed, problems }] = inspectClients(home.context);
  expect(installed).toBe(false);
  expect(problems).toContain(`${home.path(STATE)} lacks the MCP server. Run \`kedge init --host claude\`.`);
});
