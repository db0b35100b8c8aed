import { copyFileSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { remedyOf } from "../../src/recall/fixes/stored-remedy.ts";
import { signatureTag } from "../../src/recall/index/error-signature.ts";
import { bodiesOf, claudeSession, FIXING, failed, fetched, MISSING_SCRIPT, ran } from "../capture/session.js";
import { createSandbox } from "../support/sandbox.js";
import { tracesOf } from "../support/traces.js";

let sessions = 0;
const briefingIn = (box, options) =>
  box.hook({ hook_event_name: "SessionStart", source: "startup", session_id: `next-${sessions++}` }, options).context;
const commandsIn = (box, options) => briefingIn(box, options).match(/^- \w.*sessions\)$/gm) ?? [];
const toldOn = (box, error) =>
  box.hook({
    hook_event_name: "PostToolUseFailure",
    session_id: `next-${sessions++}`,
    tool_name: "Bash",
    tool_input: { command: "npm test" },
    error,
  }).context;

/** One session for each list of tools. */
function work(box, ...lists) {
  return lists.map((tools) => {
    const session = claudeSession(box, `work-${sessions++}`);
    session.turn("Go on", "Done.", tools);
    return session;
  });
}

function fork(box, { path }) {
  const copy = claudeSession(box, `fork-${sessions++}`);
  mkdirSync(dirname(copy.path), { recursive: true });
  copyFileSync(path, copy.path);
  copy.stop();
}

const fixing = (part, script = "test:unit") => [
  failed(`npm test -- ${part}`, MISSING_SCRIPT),
  ran(`npm run ${script} -- ${part}`),
];

test("twins are one fix, told on its error at once, and in the briefing after a second session", () => {
  const box = createSandbox();
  const [first] = work(box, [...fixing("cart"), ...fixing("fees")]);
  fork(box, first);
  box.json(["import", "--from", "claude"]);
  expect(toldOn(box, MISSING_SCRIPT)).toContain("test:unit");
  expect(briefingIn(box)).not.toContain("test:unit");
  work(box, fixing("tax"));
  expect(bodiesOf(box, "fix")).toHaveLength(1);
  expect(briefingIn(box).match(/worked instead/g)).toHaveLength(1);
});

test("conflicting remedies serve none, until one has a clear lead", () => {
  const box = createSandbox();
  work(box, fixing("cart"), fixing("cart", "test:e2e"), fixing("tax"));
  expect(bodiesOf(box, "fix")).toHaveLength(2);
  expect(toldOn(box, MISSING_SCRIPT)).toBe("");
  expect(briefingIn(box)).not.toContain("worked instead");
  work(box, fixing("fees"));
  expect(toldOn(box, MISSING_SCRIPT).match(/test:\w+/g)).toEqual(["test:unit"]);
});

test("a fix after outside text waits, until a session finds it alone", () => {
  const box = createSandbox();
  work(box, [fetched(), ...fixing("planted")], [fetched(), ...fixing("planted")]);
  expect(box.json(["inbox"]).memories).toHaveLength(1);
  expect(toldOn(box, MISSING_SCRIPT) + briefingIn(box)).not.toContain("test:unit");
  work(box, fixing("cart"));
  expect(box.json(["inbox"]).memories).toEqual([]);
  expect(toldOn(box, MISSING_SCRIPT)).toContain("`npm run test:unit -- cart` worked");
});

test.each([
  ["python a.py", "bash: python: command not found", "`python3 a.py` worked instead.", true],
  ["pytest", "ModuleNotFoundError: No module named 'yaml'", "It worked after `pip install pyyaml`.", true],
  ["make lint", "cart.go:8:3: error is not checked", "`make test` worked instead.", false],
  ["npm test", "AssertionError: expected 1 to be 2", "It worked after `rm -rf build`.", false],
  ["make lint", "sh: lint: not found", "`make lint -k` worked instead, after `make build`.", false],
])("a fix that 0.1.0 stored is judged by its text: %s, %s", (command, error, remedy, isServed) => {
  const memory = {
    body: `\`${command}\` failed: ${error}\n${remedy}`,
    tags: [signatureTag(error)],
    origin: "captured",
  };
  expect(remedyOf(memory) !== undefined).toBe(isServed);
});

test("the briefing holds the commands that worked in two sessions, however their output was trimmed", () => {
  const box = createSandbox();
  const tools = (part) => [
    ran(`uv run pytest tests/test_${part}.py -q 2>&1 | tail -5`, "3 passed"),
    ran(`pytest tests/test_${part}.py`),
    ran("cargo fmt --all && timeout 90 cargo clippy --workspace"),
    ran(`cd ${box.repo}/web && npm run build`),
    ran("source .venv/bin/activate && mypy src"),
  ];
  const [first] = work(box, [...tools("cart"), ...tools("fees")]);
  fork(box, first);
  expect(commandsIn(box)).toEqual([]);
  work(box, tools("tax"), [ran("uv run pytest tests/test_fees.py")]);
  const lines = [
    "- Build: `npm run build` in `web` (worked in 2 sessions)",
    "- Test: `uv run pytest …` (worked in 3 sessions)",
    "- Lint: `cargo clippy --workspace` (worked in 2 sessions)",
    "- Format: `cargo fmt --all` (worked in 2 sessions)",
    "- Type-check: `source .venv/bin/activate && mypy src` (worked in 2 sessions)",
  ];
  expect(commandsIn(box)).toEqual(lines);
  box.json(["import", "--from", "claude"]);
  expect(commandsIn(box)).toEqual(lines);
});

test("a file that two sessions happened to share is not part of the command", () => {
  const box = createSandbox();
  const tools = [ran("bundle exec rspec spec/cart_spec.rb")];
  work(box, tools, tools);
  expect(commandsIn(box)).toEqual(["- Test: `bundle exec rspec …` (worked in 2 sessions)"]);
});

test("`why` explains a command's line, which goes once a loaded file names it, also before any refresh", () => {
  const box = createSandbox();
  work(box, [ran("make lint")], [ran("make lint")]);
  const [line] = commandsIn(box);
  const why = (text) => box.json(["why", text]).answers[0];
  expect(why("Lint: `make lint`")).toMatchObject({ kind: "command", verdict: "briefed", text: line });

  const other = createSandbox({
    files: { "CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": "Run `make lint`.\n" },
    init: false,
  });
  other.json(["init", "--host", "none"]);
  work(other, [ran("make lint")], [ran("make lint")]);
  expect(other.json(["briefing", "--host", "claude"]).text).not.toContain("- Lint");
  expect(other.json(["why", line]).answers[0]).toMatchObject({ kind: "command", verdict: "out_of_scope" });
});

test("a command is counted in the folder where the shell had been left", () => {
  const box = createSandbox();
  for (const id of ["one", "two"]) {
    const session = claudeSession(box, id);
    session.write("Go on", "Done.", [ran("cargo test")]);
    const [prompt, ...rest] = readFileSync(session.path, "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    rmSync(session.path);
    session.append(prompt, ...rest.map((record) => ({ ...record, cwd: `${box.repo}/engine` })));
    session.stop();
  }
  expect(commandsIn(box)).toEqual(["- Test: `cargo test` in `engine` (worked in 2 sessions)"]);
});

test("an import alone fills the counts, and a dry run does not", () => {
  const box = createSandbox();
  for (const id of ["one", "two"]) claudeSession(box, id).write("Go on", "Done.", FIXING);
  box.json(["import", "--from", "claude", "--dry-run"]);
  expect(briefingIn(box)).not.toContain("test:unit");
  box.json(["import", "--from", "claude"]);
  expect(briefingIn(box)).toMatch(/worked instead/);
  expect(commandsIn(box)).toEqual(["- Test: `npm run test:unit` (worked in 2 sessions)"]);
});

test("what is no routine task, or is unsafe to repeat, is never listed", () => {
  const box = createSandbox();
  const tools = [
    ...[
      "ls test",
      "git checkout test",
      "gh workflow run test",
      "npm run build:deploy",
      "make test-db-reset",
      "npm install -D jest",
      "npm run test:watch",
      "python test_idea.py",
      "go run ./cmd/shop test",
      "docker restart test-db",
      "ssh ci make test",
      "mvn package -DskipTests",
      "npm run lint || true",
      "API_KEY=abc npm test",
      "JAVA_HOME=/opt/jdk ./gradlew test",
      "/home/ann/bin/pytest",
      "cd /elsewhere && cargo test",
    ].map((command) => ran(command)),
    ran("make test 2>&1 | tail", "2 failed, 3 passed"),
    failed("make lint", "cart.c:3:1: unused variable"),
  ];
  work(box, tools, tools);
  expect(commandsIn(box)).toEqual([]);
});

test("a command outlasts failing tests, and drops out when it is gone or keeps failing", () => {
  const box = createSandbox();
  const both = [ran("npm test"), ran("make lint")];
  const failing = [failed("make lint", "cart.c:3:1: unused variable")];
  work(box, both, both, [failed("npm test", "1 failed, 4 passed"), ...failing]);
  expect(commandsIn(box)).toHaveLength(2);
  work(box, [failed("npm test", MISSING_SCRIPT)]);
  expect(commandsIn(box)).toEqual([expect.stringContaining("make lint")]);
  work(box, failing, failing);
  expect(commandsIn(box)).toEqual([]);
});

test("a command is left out only for a client whose instructions name it", () => {
  const box = createSandbox({ files: { "CLAUDE.md": "Run `npm test` and `make lint-docs`.\n" } });
  const tools = [ran("npm run test"), ran("make lint")];
  work(box, tools, tools);
  expect(commandsIn(box)).toEqual([expect.stringContaining("make lint")]);
  expect(commandsIn(box, { host: "codex" })).toHaveLength(2);
  box.json(["config", "isolate_agents", "true"]);
  expect(commandsIn(box, { host: "codex" })).toEqual([]);
  box.json(["config", "review", "all"]);
  expect(commandsIn(box)).toEqual([]);
});

test("outside text cannot put words into a listed command", () => {
  const box = createSandbox();
  const tools = [
    fetched(),
    ran("npx planted-lint"),
    ran("cargo test --config=planted"),
    ran("make build"),
    ran("npm exec badlint"),
  ];
  work(box, tools, tools);
  expect(commandsIn(box).join().match(/`.*?`/g)).toEqual(["`make build`", "`cargo test …`"]);
  work(box, [ran("npx planted-lint")]);
  expect(commandsIn(box)).toContain("- Lint: `npx planted-lint` (worked in 3 sessions)");
});

test("a purge reaches the counted commands", () => {
  const box = createSandbox();
  const command = "make test-quorvandelix";
  work(box, [ran(command)], [ran(command)]);
  const { id } = box.json(["remember", command]);
  box.json(["forget", id, "--purge", "--reason", "Personal data.", "--yes"]);
  box.json(["import", "--from", "claude"]);
  expect(tracesOf(box.kedgeHome, "quorvandelix")).toEqual([]);
});
