import { expect, test } from "vitest";
import { followCommand } from "../../src/capture/commands/follow.ts";
import { errorLines } from "../../src/recall/fixes/error-lines.ts";
import { signatureTag } from "../../src/recall/index/error-signature.ts";

const ok = (text, output = "") => ({ text, output, failed: false });
const bad = (text, output) => ({ text, output, failed: true });
const untold = (text, output) => ({ text, output, failed: undefined });
const EDIT = "edit";
const NO_PYTHON = "bash: python: command not found";
const NO_SCRIPT = 'npm error Missing script: "test"';
const NO_MODULE =
  "Traceback (most recent call last):\n  raise error from here\nModuleNotFoundError: No module named 'yaml'";
const NOT_COLLECTED =
  "ImportError while importing test module '/shop/tests/test_cart.py'.\nE   ModuleNotFoundError: No module named 'shop'\n=== 1 error in 0.12s ===";
const WRONG_SUM = "AssertionError: expected 1 to be 2";

function fixesIn(commands) {
  const progress = { failures: [], isExposed: false };
  return commands.flatMap((command) => {
    if (command !== EDIT) return followCommand(progress, command, { top: "/shop", cwd: "/shop" }, (text) => text).fixes;
    for (const failure of progress.failures) failure.isCodeEdited = true;
    return [];
  });
}

test.each([
  ["python a.py", NO_PYTHON, "python3 a.py"],
  ["make seed", "set SHOP_DB first", "SHOP_DB=dev make seed"],
  ["npm test", NO_SCRIPT, "npx jest"],
  ["npm test", NO_SCRIPT, "npm run test:unit"],
  ["npm install", "npm error Unsupported URL Type workspace:", "pnpm install"],
  ["ruff check src", "bash: ruff: command not found", "flake8 src"],
  ["pytest -q", "zsh: command not found: pytest", "uv run pytest -q"],
  ["python -m pytest", "/usr/bin/python: No module named pytest", ".venv/bin/python -m pytest"],
  [
    "rspec spec/cart_spec.rb",
    "cannot load such file -- rails_helper (LoadError)",
    "bundle exec rspec spec/cart_spec.rb",
  ],
  ["gradle test", "zsh: command not found: gradle", "./gradlew test"],
  ["mvn test", "[ERROR] Fatal error compiling: invalid target release: 21", "JAVA_HOME=$JDK_21 mvn test"],
  ["cargo test --lib", "error: no library targets found in package `shop`", "cargo test"],
  ["go test ./e2e", "package shop/e2e: build constraints exclude all Go files", "go test -tags=e2e ./e2e"],
  ["gh pr diff 4 --stat", "unknown flag: --stat", "gh pr diff 4 --name-only"],
  ["git checkout master", "error: pathspec 'master' did not match any file(s) known to git", "git checkout main"],
])("another way to call it is a fix: %s: %s", (wrong, error, right) => {
  expect(fixesIn([bad(wrong, error), ok("which it"), ok(right)])).toMatchObject([
    { body: `\`${wrong}\` failed: ${error}\n\`${right}\` worked instead.` },
  ]);
});

test.each([
  ["pytest", NO_MODULE, "pip install pyyaml"],
  ["pytest", "bash: pytest: command not found", "source .venv/bin/activate"],
  ["npm test", "Error: connect ECONNREFUSED 127.0.0.1:5432", "docker compose up -d db"],
  [
    "bin/rails test",
    "Migrations are pending. To resolve this issue, run:\nbin/rails db:migrate",
    "bin/rails db:migrate",
  ],
  ["go build ./...", "go: updates to go.mod needed; to update it:\ngo mod tidy", "go mod tidy"],
  ["./gradlew test", "bash: ./gradlew: Permission denied", "chmod +x gradlew"],
  ["make lint", "would reformat src/cart.py\n1 file would be reformatted.", "make format"],
  ["npm start", "Error: ENOENT: no such file or directory, open '.env'", "cp .env.example .env"],
])("a step that deals with the cause is a fix: %s: %s", (command, error, step) => {
  const [fix, ...others] = fixesIn([bad(command, error), ok("make docs"), ok(step), ok(command)]);
  expect(fix.body.split("\n")[1]).toBe(`It worked after \`${step}\`.`);
  expect(others).toEqual([]);
});

test.each([
  [
    "behind a pipe",
    [ok("pytest 2>&1 | tail", NOT_COLLECTED), ok("PYTHONPATH=src pytest 2>&1 | tail", "4 passed in 0.2s")],
    "`pytest` failed: E ModuleNotFoundError: No module named 'shop'\n`PYTHONPATH=src pytest` worked instead.",
  ],
  [
    "without exit codes",
    [untold("python a.py", NO_PYTHON), untold("python3 a.py", "Seeded.")],
    `\`python a.py\` failed: ${NO_PYTHON}\n\`python3 a.py\` worked instead.`,
  ],
  [
    "though some of the tests then fail",
    [bad("pytest", NO_MODULE), bad("uv run pytest", `${WRONG_SUM}\n1 failed, 3 passed`)],
    "`pytest` failed: ModuleNotFoundError: No module named 'yaml'\n`uv run pytest` worked instead.",
  ],
  [
    "in another folder",
    [bad("npm test", NO_SCRIPT), ok("cd /shop/web && npm test")],
    `\`npm test\` failed: ${NO_SCRIPT}\nIt worked in \`web\`.`,
  ],
  [
    "within a chain",
    [
      bad("git push origin tax", "! [rejected] tax -> tax (fetch first)"),
      ok("git pull -r origin tax && git push origin tax"),
    ],
    "`git push origin tax` failed: ! [rejected] tax -> tax (fetch first)\nIt worked after `git pull -r`.",
  ],
])("a fix %s", (_, commands, body) => {
  expect(fixesIn(commands)).toMatchObject([{ body }]);
});

test.each([
  ["a retry", [bad("npm ci", "npm error network request timed out"), ok("npm ci")]],
  ["an unrelated success", [bad("pytest", NO_MODULE), ok("git commit -m wip")]],
  ["fewer tests", [bad("npm test", WRONG_SUM), ok("npm test -- cart")]],
  ["other tests", [bad("pytest tests/a.py", NOT_COLLECTED), ok("pytest tests/b.py")]],
  ["more output", [bad("pytest", NO_MODULE), ok("DEBUG=1 pytest -v")]],
  ["an edit", [bad("pytest", NO_MODULE), EDIT, ok("uv sync"), ok("pytest")]],
  ["a search that finds nothing", [bad("grep tax a.js", "grep: a.js: No such file"), ok("grep tax b.js")]],
  ["the same error behind a pipe", [bad("pytest", NO_MODULE), ok("uv run pytest | tail", NO_MODULE)]],
  ["a result that a filter hides", [bad("pytest", NO_MODULE), ok("uv run pytest | grep -c cart", "0")]],
  ["a fallback", [bad("python a.py", NO_PYTHON), ok("python3 a.py || python2 a.py")]],
  ["other work after a missing program", [bad("docker ps", "bash: docker: command not found"), ok("npm test")]],
  ["other work on the same file", [bad("python a.py", NO_PYTHON), ok("git add a.py")]],
  ["a step that has nothing to do with it", [bad("npm test", WRONG_SUM), ok("npm install"), ok("npm test")]],
  ["a commit's message", [bad("pytest", NO_MODULE), ok('git commit -m "install the setup"'), ok("pytest")]],
  [
    "deleting what is missing",
    [bad("npm test", "Cannot find module 'x' from 'old/a.js'"), ok("rm -r old"), ok("npm test")],
  ],
  ["a quoted line of code", [bad("npm run lint", "12 │ throw new Error(text)\nFound 1 error."), ok("npx eslint .")]],
  ["a filter's own error", [bad("make lint | grep -P x", "grep: invalid option -- P"), ok("make lint -k")]],
  [
    "a folder that is not there",
    [bad("cd web && make", "bash: line 1: cd: web: No such file or directory"), ok("make")],
  ],
  ["a summing up", [bad("make lint", "[lint] ERROR task failed"), ok("CI=1 make lint")]],
  ["work outside the project", [bad("cd /else && python a.py", NO_PYTHON), ok("cd /else && python3 a.py")]],
])("no fix: %s", (_, commands) => {
  expect(fixesIn(commands)).toEqual([]);
});

test.each([
  [NO_PYTHON, ["python a.py", "python3 a.py"], ["cd /shop && python b.py -n 2 2>&1", "python3 b.py -n 3 | tail"]],
  [NO_SCRIPT, ["npm test", "npm run test:unit"], ["npm test -- tax", "npm run test:unit -- tax --bail"]],
  [NO_MODULE, ["pytest", "uv run pytest"], ["python seed.py", "uv run python seed.py"]],
])("twins have the same tags, whatever their arguments: %s", (error, ...pairs) => {
  const [first, second] = pairs.map(([wrong, right]) => fixesIn([bad(wrong, error), ok(right)])[0].tags);
  expect(second).toEqual(first);
});

const signatureOf = (output) => signatureTag(errorLines(output)[0]);

test.each([
  [NO_PYTHON, "/bin/sh: 1: python: command not found", "bash: ruby: command not found"],
  [
    "Error: Cannot find module '/home/a/db.js'",
    "\x1b[31mError: Cannot find module '/srv/b/db.js'\x1b[0m",
    "Error: Cannot find module '/home/a/ui.js'",
  ],
  ["a.go:3:1: File is not properly formatted", "b/c.go:9:1: File is not properly formatted", "a.go:3:1: cannot use x"],
])("a signature outlasts the machine, and tells errors apart: %s", (error, same, other) => {
  expect(signatureOf(same)).toBe(signatureOf(error));
  expect(signatureOf(other)).not.toBe(signatureOf(error));
});

test.each(['"\\', "$(", "a<<", " ", "1", "[a] ", "a:", "-a ", "E ", "\n"])("a run of %j is got through", (piece) => {
  const text = piece.repeat(8000 / piece.length);
  expect(fixesIn([untold(`make ${text.slice(0, 1900)}`, text), bad("make", text), ok("make")])).toEqual([]);
});
