import { expect, test } from "vitest";
import { followCommand } from "../../src/capture/fixes.ts";
import { errorLines, signatureTag } from "../../src/recall/error-signature.ts";

const ok = (text, output = "") => ({ text, output, failed: false });
const bad = (text, output) => ({ text, output, failed: true });
const NO_PYTHON = "bash: python: command not found";
const NO_MODULE =
  "Traceback (most recent call last):\n  raise error from here\nModuleNotFoundError: No module named 'yaml'";

function remediesIn(commands) {
  let failures = [];
  return commands.flatMap((command) => {
    const followed = followCommand(failures, command, (text) => text);
    failures = followed.failures;
    return followed.fixes.map(({ body }) => body.split("\n")[1]);
  });
}

test.each([
  [
    "another program",
    [bad("python a.py", NO_PYTHON), ok("which python3"), ok("python3 a.py")],
    "`python3 a.py` worked instead.",
  ],
  [
    "a step before it",
    [bad("pytest", NO_MODULE), ok("pip install pyyaml"), ok("pytest")],
    "It worked after `pip install pyyaml`.",
  ],
  [
    "a variable",
    [bad("make seed", "set SHOP_DB first"), ok("SHOP_DB=dev make seed")],
    "`SHOP_DB=dev make seed` worked instead.",
  ],
  [
    "a failure behind a pipe",
    [ok("python a.py 2>&1 | tail -5", NO_PYTHON), ok("python3 a.py | tail")],
    "`python3 a.py` worked instead.",
  ],
  [
    "another tool for a script that is missing",
    [bad("npm test", 'npm error Missing script: "test"'), ok("npx jest")],
    "`npx jest` worked instead.",
  ],
  [
    "another tool on the same files",
    [bad("ruff check src", "bash: ruff: command not found"), ok("flake8 src")],
    "`flake8 src` worked instead.",
  ],
])("a fix: %s", (_, commands, remedy) => {
  expect(remediesIn(commands)).toEqual([remedy]);
});

test.each([
  ["a retry", [bad("npm ci", "npm error network request timed out"), ok("npm ci")]],
  ["an unrelated success", [bad("pytest", NO_MODULE), ok("git commit -m wip")]],
  ["fewer tests", [bad("npm test", "AssertionError: expected 1 to be 2"), ok("npm test -- cart")]],
  ["a search that finds nothing", [bad("grep tax a.js", "grep: a.js: No such file"), ok("grep tax b.js")]],
  ["the same error behind a pipe", [bad("pytest", NO_MODULE), ok("pytest -x | tail", NO_MODULE)]],
  ["other work after a missing program", [bad("docker ps", "bash: docker: command not found"), ok("npm test")]],
  ["staging", [bad("npm test", "AssertionError: expected 1 to be 2"), ok("git add -A"), ok("npm test")]],
  ["a commit's message", [bad("pytest", NO_MODULE), ok('git commit -m "update the setup"'), ok("pytest")]],
])("no fix: %s", (_, commands) => {
  expect(remediesIn(commands)).toEqual([]);
});

const signatureOf = (output) => signatureTag(errorLines(output)[0]);

test.each([
  [NO_PYTHON, "/bin/sh: 1: python: command not found", "bash: ruby: command not found"],
  [
    "Error: Cannot find module '/home/a/db.js'",
    "\x1b[31mError: Cannot find module '/srv/b/db.js'\x1b[0m",
    "Error: Cannot find module '/home/a/ui.js'",
  ],
])("a signature outlasts the machine, and tells errors apart: %s", (error, same, other) => {
  expect(signatureOf(same)).toBe(signatureOf(error));
  expect(signatureOf(other)).not.toBe(signatureOf(error));
});
