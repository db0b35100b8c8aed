import { readFileSync } from "node:fs";
import { Command } from "commander";
import { expect, test } from "vitest";
import { Invocation } from "../../src/cli/invocation.ts";
import { defineProgram } from "../../src/cli/program.ts";
import { IS_WINDOWS } from "../support/environment.js";
import { createSandbox } from "../support/sandbox.js";
import { completeIn } from "../support/shells.js";

const program = new Command("kedge");
defineProgram(program, new Invocation(program, {}, {}));
const NAMES = program.commands.map((command) => command.name()).filter((name) => name !== "complete");

test("the overview fits a screen, starts with the everyday commands and names every one", () => {
  const { stdout } = createSandbox({ init: false }).run(["--help"]);
  const rows = stdout.trimEnd().split("\n");
  expect(rows.length).toBeLessThanOrEqual(24);
  expect(rows.filter(({ length }) => length > 80)).toEqual([]);
  expect(stdout).toMatch(/Every day:\n {2}init .*\n {2}status .*\n {2}briefing /);
  expect(NAMES.filter((name) => !stdout.split(/[\s,]+/).includes(name))).toEqual([]);
});

test("the CLI's page names every command", () => {
  const page = readFileSync(new URL("../../docs/cli.md", import.meta.url), "utf8");
  expect(NAMES.filter((name) => !page.includes(`\`${name}`))).toEqual([]);
});

test("commands, options and their values are completed, and anything else is left to the shell", () => {
  const box = createSandbox({ init: false });
  const CASES = {
    rem: ["remember"],
    "--store x ver": ["verify", "verify-proof"],
    "hub to": ["token"],
    "recall tax --inc": ["--include-stale"],
    "list --js": ["--json"],
    "remember --kind de": ["decision"],
    "import --from claude-": ["claude-mem"],
    "completion ": ["bash", "zsh", "fish"],
    "recall tax --method h": ["hybrid"],
    "init --host co": ["codex", "copilot"],
    "config isol": ["isolate_agents"],
    "help rem": ["remember"],
    "import ": [],
    "run -- --": [],
  };
  const found = Object.keys(CASES).map((line) => [line, box.json(["complete", "--", ...line.split(" ")]).completions]);
  expect(Object.fromEntries(found)).toEqual(CASES);
});

test.skipIf(IS_WINDOWS)("bash completes with the script", () => {
  expect(completeIn("bash", createSandbox({ init: false }), "kedge remember --kind dec")).toContain("decision");
});

test("a usage error points to the help of the very command", () => {
  expect(createSandbox({ init: false }).json(["hub", "join"])).toMatchObject({
    command: "hub",
    remedy: "See `kedge hub join --help`.",
  });
});

test("recall says when it cannot rank as it was asked to", () => {
  const box = createSandbox();
  expect(box.run(["recall", "tabs", "--method", "hybrid"]).stdout).toContain("kedge model install");
  expect(box.run(["recall", "tabs", "--method", "lexical"]).stdout).not.toContain("kedge model install");
});

test("edit takes unquoted words, as remember does", () => {
  const box = createSandbox();
  const { id } = box.json(["remember", "Deploy", "on", "Monday."]);
  expect(box.json(["edit", id, "Deploy", "on", "Friday."]).memory.body).toBe("Deploy on Friday.");
});
