import { chmodSync, mkdirSync, readlinkSync, rmSync, statSync, symlinkSync } from "node:fs";
import fc from "fast-check";
import { parse } from "jsonc-parser";
import { expect, test } from "vitest";
import { claude } from "../../src/clients/claude/setup.ts";
import { planUninstall } from "../../src/setup/clients.ts";
import { inspectClients } from "../../src/setup/inspect.ts";
import { scaled } from "../support/runs.js";
import { writeFiles } from "../support/sandbox.js";
import { createHome, SETTINGS, STATE } from "./home.js";

const THEIR_GROUP = { hooks: [{ type: "command", command: "say done" }] };
const THEIRS = { hooks: { SessionStart: [THEIR_GROUP] }, permissions: { allow: ["Bash"] }, mcpServers: { db: {} } };

const both = (text) => ({ [SETTINGS]: text, [STATE]: text });

test.each([
  { settings: "no files", files: {} },
  { settings: "only a folder", files: { ".claude/CLAUDE.md": "Be brief." } },
  { settings: "empty files", files: both("") },
  { settings: "only a comment", files: both("// nothing yet") },
  { settings: "an empty object", files: both("{}") },
  { settings: "empty containers", files: both('{"hooks":{"PreCompact":[ ]},"permissions":{\n},"mcpServers":{}}\n') },
  { settings: "others' entries", files: both(JSON.stringify(THEIRS, null, 4)) },
  { settings: "one line", files: both(JSON.stringify(THEIRS)) },
  {
    settings: "a BOM, tabs and CRLF",
    files: both(`\uFEFF${JSON.stringify(THEIRS, null, "\t").replaceAll("\n", "\r\n")}`),
  },
  { settings: "comments", files: both('// a\n{\n  "hooks": { /* b */ },\n  "model": "é" // c\n  // d\n}\n') },
  { settings: "trailing commas", files: both('{\n  "permissions": { "allow": ["Bash",], },\n}') },
  { settings: "a repeated key", files: both('{ "hooks": 1, "hooks": {} }') },
  { settings: "the user's own permission", files: both('{ "permissions": { "allow": ["mcp__kedge"] } }') },
])("installs once, survives a move and leaves no trace: $settings", ({ files }) => {
  const home = createHome(files);
  const before = home.snapshot();
  home.install({ launcher: { program: "/old/node", script: "/old/kedge.cjs", args: [] } });
  home.install();
  const [report] = inspectClients(home.context);
  expect(report.installed).toBe(true);
  expect(report.problems.filter((problem) => !problem.includes("comments or trailing commas"))).toEqual([]);

  const installed = home.snapshot();
  home.install();
  expect(home.snapshot()).toEqual(installed);

  const plan = planUninstall(home.context);
  expect(plan.clients).toEqual([{ name: "claude", files: [home.path(SETTINGS), home.path(STATE)], notes: [] }]);
  expect(home.snapshot()).toEqual(installed);
  plan.apply();
  expect(home.snapshot()).toEqual(before);
  expect(planUninstall(home.context).clients).toEqual([]);
});

test("restores any layout of white space and comments to the byte", () => {
  const { editor } = claude.files(createHome().context).hooks;
  const gap = fc.constantFrom("", "", " ", "\n", "\n\t", "\r\n  ", " /* , */ ", " // ]\n");
  const list = (items) => fc.constantFrom([], items);
  const optional = (members) => fc.record(members, { requiredKeys: [] });
  const settings = optional({
    hooks: optional({ SessionStart: list([THEIR_GROUP]), Stop: list([THEIR_GROUP]) }),
    permissions: optional({ allow: list(["Bash", "Read"]), deny: list(["Edit"]) }),
    model: fc.constant("small"),
  });
  const property = fc.property(settings, fc.infiniteStream(gap), fc.boolean(), (value, gaps, trailingCommas) => {
    const compact = JSON.stringify(value).replace(/(?<![[{])[\]}]/g, trailingCommas ? ",$&" : "$&");
    const before = compact.replace(/[[\]{}:,]/g, (mark) => gaps.next().value + mark + gaps.next().value);
    const { text, footprint } = editor.install(before);
    expect(editor.inspect(text).missing).toEqual([]);
    expect(parse(text).permissions.allow).toEqual([...(value.permissions?.allow ?? []), "mcp__kedge"]);
    expect(editor.uninstall(text, footprint)).toBe(before);
  });
  fc.assert(property, { numRuns: scaled(300) });
});

test("keeps what others added meanwhile, even inside what Kedge created", () => {
  const home = createHome();
  home.install();
  home.edit(SETTINGS, ({ hooks, permissions }) => {
    hooks.SessionStart.push(THEIR_GROUP);
    hooks.UserPromptSubmit[0].hooks.push(...THEIR_GROUP.hooks);
    hooks.Notification = [];
    permissions.allow.push("Bash");
  });
  home.edit(STATE, (state) => Object.assign(state, { numStartups: 1 }));
  home.uninstall();

  const hooks = { SessionStart: [THEIR_GROUP], UserPromptSubmit: [THEIR_GROUP], Notification: [] };
  expect(home.read(SETTINGS)).toBe(JSON.stringify({ hooks, permissions: { allow: ["Bash"] } }, null, 2));
  expect(home.json(STATE)).toEqual({ numStartups: 1 });
});

test("keeps comments written beside Kedge's entries", () => {
  const home = createHome();
  home.install();
  writeFiles(home.context.userHome, { [SETTINGS]: home.read(SETTINGS).replace('"mcp__kedge"', '// why\n$&, "Bash"') });
  home.uninstall();
  expect(home.read(SETTINGS)).toContain("// why");
  expect(parse(home.read(SETTINGS))).toEqual({ permissions: { allow: ["Bash"] } });
});

test.each([
  { folder: "was there before", before: (home) => mkdirSync(home.path(".claude")), names: [".claude"] },
  { folder: "has gained content", after: (home) => mkdirSync(home.path(".claude/a")), names: [".claude", ".claude/a"] },
])("keeps a settings folder that $folder", ({ before, after, names }) => {
  const home = createHome();
  before?.(home);
  home.install();
  after?.(home);
  home.uninstall();
  expect(home.snapshot().names).toEqual(names);
});

test("a file that the user has since replaced is theirs", () => {
  const home = createHome();
  home.install();
  writeFiles(home.context.userHome, both('{"hooks":{}}'));
  home.install();
  home.uninstall();
  expect(home.snapshot().texts).toEqual(both('{"hooks":{}}'));
});

test("links and modes survive, even a link to a file that is not there yet", () => {
  const home = createHome({ "dotfiles/settings.json": "{}\n" });
  chmodSync(home.path("dotfiles/settings.json"), 0o664);
  mkdirSync(home.path(".claude"));
  symlinkSync("../dotfiles/settings.json", home.path(SETTINGS));
  symlinkSync("dotfiles/state.json", home.path(STATE));
  const before = home.snapshot();

  home.install();
  expect(home.read("dotfiles/settings.json")).toContain("SessionStart");
  expect(home.read("dotfiles/state.json")).toContain("alwaysLoad");
  home.uninstall();
  expect(home.snapshot()).toEqual(before);
  expect(readlinkSync(home.path(SETTINGS))).toBe("../dotfiles/settings.json");
  expect(statSync(home.path(SETTINGS)).mode & 0o777).toBe(0o664);
});

test("cleans a CLAUDE_CONFIG_DIR that is no longer set", () => {
  const home = createHome();
  home.install({ env: { CLAUDE_CONFIG_DIR: home.path("profiles/work") } });
  home.install();
  home.uninstall();
  expect(home.snapshot().names).toEqual([]);
});

test.each([
  { receipts: "lost", spoil: (kedgeHome) => rmSync(kedgeHome, { recursive: true }) },
  { receipts: "damaged", spoil: (kedgeHome) => writeFiles(kedgeHome, { "setup.json": "{" }) },
])("removes the entries when its receipts are $receipts", ({ spoil }) => {
  const home = createHome(both(JSON.stringify(THEIRS, null, 2)));
  const before = home.snapshot();
  home.install();
  spoil(home.context.kedgeHome);
  home.uninstall();
  expect(home.snapshot()).toEqual(before);
});

test("an invalid file stops it only if Kedge's entries may be in there", () => {
  const home = createHome(both("{ broken"));
  expect(planUninstall(home.context).clients).toEqual([]);

  writeFiles(home.context.userHome, both("{}"));
  home.install();
  writeFiles(home.context.userHome, { [STATE]: `${home.read(STATE)} broken` });
  const before = home.snapshot();
  expect(() => home.uninstall()).toThrow(expect.objectContaining({ code: "INVALID_SETTINGS" }));
  expect(home.snapshot()).toEqual(before);
});
