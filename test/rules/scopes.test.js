// Rules for some paths, and personal rules, as hooks give them.

import { appendFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { idsIn, prompt, start } from "../hooks/support.js";
import { createSandbox } from "../support/sandbox.js";
import { bash, before, read, remember, shop, write } from "./support.js";

const NO_MOCKS = `Never mock the database in a test. ${"Use the real one, as the other tests do. ".repeat(40)}The end.`;
const TESTS = ["--paths", "**/*.test.ts"];
const afterShell = (box, command) =>
  box.hook({ hook_event_name: "PostToolUse", ...bash(command), tool_response: { stdout: "" } }).context;

test.each([
  ["a read", (box) => read(box, "src/cart.test.ts")],
  ["a read in the shell", (box) => afterShell(box, "cat src/cart.test.ts")],
  ["a new file", (box) => before(box, write(box, "web/new.test.ts")).context],
  ["a redirection", (box) => before(box, bash("cd src && echo x > tax.test.ts")).context],
  ["a write that no hook came before", (box) => afterShell(box, "touch src/tax.test.ts")],
  ["a file that the prompt attaches", (box) => box.hook(prompt("Look at @src/cart.test.ts, please")).context],
])("a scoped rule comes whole with %s, once in each context", (_, touch) => {
  const box = shop();
  const id = remember(box, NO_MOCKS, ...TESTS);
  const elsewhere = [
    box.hook(start()).context,
    box.hook(prompt("Should a test mock the database?")).context,
    read(box, "src/cart.ts"),
    before(box, write(box, "src/cart.ts")).context,
  ];
  expect(elsewhere.join("")).toBe("");
  const told = touch(box);
  expect(told).toContain(`- [${id} rule, for **/*.test.ts] ${NO_MOCKS}`);
  expect(told).not.toContain("<kedge-memory>");
  expect([touch(box), read(box, "src/cart.test.ts"), box.hook(start("compact")).context]).toEqual(["", "", ""]);
  expect(touch(box)).toBe(told);
  expect(read(box, "src/cart.test.ts", { agent_id: "helper" })).toBe(told);
});

test.each(["gen", "gen/", "./gen/**", "/gen/*.ts", "api.ts", "{gen,dist}/**", "TOP/gen/**"])(
  "%s fits gen/api.ts",
  (glob) => {
    const box = shop();
    const saved = box.json(["remember", "Regenerate, never edit.", "--paths", glob.replace("TOP", box.repo)]);
    expect(saved.unmatched_paths).toBeUndefined();
    expect([read(box, "src/cart.ts"), read(box, "gen/api.ts")].map(idsIn)).toEqual([[], [saved.id]]);
  },
);

test("rules that do not fit one hook are named, and come with the next", () => {
  const box = shop();
  const ids = [1, 2, 3].map((n) => remember(box, `Rule ${n}: ${"check it twice. ".repeat(250)}`, ...TESTS));
  const first = read(box, "src/cart.test.ts");
  expect(idsIn(first)).toEqual(ids.slice(0, 2));
  expect(first).toContain(`did not fit. Read with \`show\`: ${ids[2]}`);
  expect(idsIn(read(box, "src/cart.test.ts"))).toEqual([ids[2]]);
});

test("the same rule for further files holds for both", () => {
  const box = shop();
  const id = remember(box, NO_MOCKS, ...TESTS);
  expect(box.json(["remember", NO_MOCKS, "--paths", "e2e/**"])).toMatchObject({ id, paths: [TESTS[1], "e2e/**"] });
});

test("with its paths removed, a rule is briefed again", () => {
  const box = shop();
  const id = remember(box, NO_MOCKS, ...TESTS);
  box.run(["edit", id, "--no-paths"]);
  expect(idsIn(box.hook(start()).context)).toEqual([id]);
});

test("an answer that Cursor may drop does not use a rule up", () => {
  const box = shop();
  const id = remember(box, NO_MOCKS, ...TESTS);
  const file_path = join(box.repo, "src/cart.test.ts");
  const send = (payload) => box.hook({ workspace_roots: [box.repo], ...payload }, { host: "cursor" }).stdout;
  send({ hook_event_name: "afterFileEdit", file_path });
  expect(send({ hook_event_name: "postToolUse", tool_name: "Write", tool_input: { file_path } })).toContain(id);
});

test("rules for different files do not conflict", () => {
  const box = shop();
  remember(box, "Always use tabs for indentation.", "--paths", "*.go");
  remember(box, "Never use tabs for indentation.", "--paths", "*.py");
  expect(box.run(["list"]).stdout).not.toContain("conflict");
  remember(box, "Never use tabs for any indentation.", "--paths", "*.go");
  expect(box.run(["list"]).stdout.match(/may conflict/g)).toHaveLength(2);
});

test("personal rules are briefed wherever Kedge is on, to subagents too, and scoped ones wait for their files", () => {
  const box = shop();
  const plain = remember(box, "Answer in French.", "--personal");
  const scoped = remember(box, NO_MOCKS, "--personal", ...TESTS);
  const fact = remember(box, "My shell is fish.", "--personal", "--kind", "fact");
  const cwd = box.makeRepo(join(box.root, "other"));
  expect(box.hook(start(), { cwd }).stdout).toBe("");
  box.run(["init", "--host", "none"], { cwd });
  const { context } = box.hook(start(), { cwd });
  expect(idsIn(context)).toEqual([plain, fact]);
  expect(context).toMatch(/rule, personal\] Answer in French\.\n<kedge-memory>.*My shell is fish/s);
  expect(idsIn(box.hook({ hook_event_name: "SubagentStart", agent_id: "helper" }).context)).toEqual([plain]);
  expect(idsIn(read(box, "src/cart.test.ts"))).toEqual([scoped]);
});

test("scoped rules of both stores are marked where they conflict, and given once where they agree", () => {
  const box = shop();
  const mine = remember(box, "Always use semicolons.", "--personal", ...TESTS);
  const ours = remember(box, "Never use semicolons.", "--kind", "preference");
  remember(box, "Never mock the clock.", ...TESTS);
  remember(box, "never mock the clock", "--personal", ...TESTS);
  const told = read(box, "src/cart.test.ts");
  expect(told).toContain(`[${mine} rule, personal, for **/*.test.ts, may conflict with ${ours}]`);
  expect(told).toContain("follow the project's over a personal one");
  expect([told.match(/mock the clock/g).length, read(box, "src/cart.test.ts")]).toEqual([1, ""]);
});

test.each([
  ["edited", (_, file) => appendFileSync(file, "And shout.\n"), "see `kedge review --personal`"],
  ["deleted", (box) => rmSync(join(box.kedgeHome, "personal"), { recursive: true }), "could not be read"],
])("personal rules that were %s outside Kedge do not go without a word", (_, damage, notice) => {
  const box = shop();
  damage(box, box.json(["show", remember(box, "Answer in French.", "--personal")]).memory.file);
  expect(JSON.parse(box.hook(start()).stdout).systemMessage).toContain(notice);
});

test("a conflict with a project's rule is marked on both, and the same words are given once", () => {
  const box = shop();
  const mine = remember(box, "Always use pnpm.", "--personal");
  const ours = remember(box, "Always use yarn.", "--kind", "preference");
  for (const flags of [["--personal"], ["--kind", "preference"]]) remember(box, "Answer in French.", ...flags);
  const { context } = box.hook(start());
  expect(context).toContain(`[${mine} rule, personal, may conflict with ${ours}]`);
  expect(context).toContain(`[${ours} rule, may conflict with ${mine}]`);
  expect(context.match(/French/g)).toHaveLength(1);
});

test("once a rule's folder is renamed, status and why say that no file fits it", () => {
  const box = createSandbox({ files: { "db/a.sql": "select 1;\n" } });
  const { id } = box.json(["remember", "Write SQL in lower case.", "--paths", "db/**"]);
  const warnings = () => box.json(["status"]).warnings.filter((line) => line.includes(id));
  expect(warnings()).toEqual([]);
  box.git("mv", "db", "sql");
  expect(warnings()).toEqual([expect.stringContaining("No file fits db/**")]);
  expect(box.json(["why", id]).answers[0].steps[0].command).toBe(`kedge edit ${id} --paths GLOB`);
});
