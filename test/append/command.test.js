import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Command } from "commander";
import { expect, test } from "vitest";
import { readAppenderLine } from "../../src/cli/appender-grammar.ts";
import { Invocation } from "../../src/cli/invocation.ts";
import { defineProgram } from "../../src/cli/program.ts";
import { verifyStore } from "../../src/index.ts";
import { parseExactJson } from "../../src/ledger/exact-json.ts";
import { createStorePaths, storeWith } from "../store/support.js";
import { createSandbox } from "../support/sandbox.js";
import { githubToken } from "../support/secrets.js";
import { appendTo, NOW, snapshot } from "./support.js";

const KILLER = fileURLToPath(new URL("../store/kill-at-step.js", import.meta.url));
const APPEND = ["append", "store", "workflow_complete", "-"];

test.each([
  { line: "--actor ci --json append s --dry-run k -", args: "append --actor=ci --json --dry-run -- s k -" },
  { line: "--actor verify append s k f", args: "append --actor=verify -- s k f" },
  { line: "--dry-run verify --now x s --home h", args: "verify --home=h -- s" },
  { line: "remember append --tag x", args: undefined },
])("kedge $line", ({ line, args }) => {
  const program = new Command();
  defineProgram(program, new Invocation(program, {}));
  expect(readAppenderLine(program, line.split(" "))?.args.join(" ")).toBe(args);
});

test("integers are read exactly, and text is left alone", () => {
  const text = '{"a":[-12345678901234567891,1.0,1e21],"b":"\\" 12345678901234567891\\\\","c":9007199254740993}';
  expect(parseExactJson(text)).toEqual({
    a: [-12345678901234567891n, 1, 1e21],
    b: '" 12345678901234567891\\',
    c: 9007199254740993n,
  });
});

test("a dry run, the append and a verify have the reference's fields, sorted", () => {
  const box = createSandbox({ init: false, spawns: true });
  const options = { input: '\ufeff{"n": 9007199254740993}\r\n', env: { CYBEROS_ACTOR: "ci", CYBEROS_NOW: NOW } };
  const before = snapshot(box.root);
  const planned = box.json(["--dry-run", ...APPEND], options);
  expect(snapshot(box.root)).toEqual(before);
  const { stdout, stderr } = box.run([...APPEND, "--json"], options);
  const appended = JSON.parse(stdout);
  const fields = "actor chain command exit_code kind message ok path prev_chain seq store";
  expect(Object.keys(appended).join(" ")).toBe(fields);
  expect(appended).toMatchObject({ actor: "ci", seq: 1, store: join(box.repo, "store"), command: "append" });
  expect(stderr).toContain("Bootstrapped");
  const message = expect.stringContaining("nothing was written");
  expect(planned).toEqual({ ...appended, message, dry_run: true, would_bootstrap: true, head_note: null });
  expect(readFileSync(join(appended.store, "audit", "current.binlog"), "latin1")).toMatch(
    /"n":9007199254740993}.*"ts_ns":1767225600123000000}$/,
  );
  expect(box.json(["--actor", "ci", "verify", "store"])).toMatchObject({ rows: 1, head: 1, tip_chain: appended.chain });
});

test("bad flags go to stderr, and a bad payload is never quoted", () => {
  const box = createSandbox({ init: false, spawns: true });
  for (const flag of ["--actor=ci", "--now"]) {
    const stderr = expect.stringContaining(flag.slice(0, 5));
    expect(box.run(["--json", ...APPEND, flag])).toMatchObject({ status: 2, stdout: "", stderr });
  }
  const refusal = box.json(APPEND, { input: `{"a": ${githubToken()}}` });
  expect(refusal).toMatchObject({ exit_code: 2, error: "The payload is not valid JSON." });
  expect(box.json([...APPEND.slice(0, 3), "absent.json"])).toMatchObject({ exit_code: 2, code: "INVALID_INPUT" });
});

test("the project's own store without HEAD is damaged, not absent", () => {
  const box = createSandbox();
  box.run(["append", box.store, "workflow_complete", "-"], { input: "{}" });
  rmSync(join(box.store, "HEAD"));
  expect(box.json(["verify"])).toMatchObject({ exit_code: 4, code: "LEDGER_DAMAGED" });
});

test("peaks that cannot be written are exit 1, and the next append makes them good", async () => {
  const box = createSandbox({ init: false, spawns: true });
  const audit = join(box.repo, "store", "audit");
  mkdirSync(audit, { recursive: true });
  writeFileSync(join(audit, "mmr"), "");
  expect(box.json(APPEND, { input: "{}" })).toMatchObject({ ok: false, exit_code: 1, seq: 1 });
  rmSync(join(audit, "mmr"));
  const location = { cwd: box.repo, path: "store", env: box.env };
  await appendTo({ location });
  expect(await verifyStore(location)).toMatchObject({ rows: 2 });
});

const STEPS = [
  { step: "half current.binlog", seq: 2 },
  { step: "half HEAD.tmp", seq: 3 },
  { step: "half peaks.bin.tmp", seq: 3 },
];

test.each(STEPS.flatMap((step) => [true, false].map((isOurs) => ({ ...step, isOurs }))))(
  "killed after $step, the next append goes on (our store: $isOurs)",
  async ({ step, seq, isOurs }) => {
    const storePaths = isOurs ? (await storeWith("One fact.")).storePaths : createStorePaths();
    if (!isOurs) await appendTo(storePaths);
    const env = { KEDGE_HOME: storePaths.home, KILL_AT: step, NODE_OPTIONS: `--import=${KILLER}` };
    expect(createSandbox({ init: false }).run(APPEND, { cwd: storePaths.dir, env, input: "{}" }).signal).toBe(
      "SIGKILL",
    );
    const { chain } = await appendTo(storePaths, { dryRun: true });
    expect(await appendTo(storePaths)).toMatchObject({ seq, chain });
    expect(await verifyStore(storePaths.location)).toMatchObject({ rows: seq, foreign_rows: [] });
  },
);
