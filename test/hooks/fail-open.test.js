import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { takeFileLock } from "../../src/platform/file-lock.ts";
import { claudeSession } from "../capture/session.js";
import { createSandbox, inState, KEDGE_BIN, readFiles } from "../support/sandbox.js";
import { idsIn, importMemories, start } from "./support.js";

const SILENT = { status: 0, stdout: "", stderr: "" };

function withMemory() {
  const sandbox = createSandbox({ spawns: "hook" });
  return { ...sandbox, id: sandbox.json(["remember", "Store prices as integer cents.", "--kind", "preference"]).id };
}

test("with Kedge off, a hook prints nothing, and where it was never on changes nothing", () => {
  const sandbox = withMemory();
  const elsewhere = sandbox.makeRepo(join(sandbox.root, "other"));
  expect(sandbox.hook(start(), { env: { KEDGE: "off" } })).toMatchObject(SILENT);
  const before = readFiles(sandbox.home);
  expect(sandbox.hook(start(), { cwd: elsewhere })).toMatchObject(SILENT);
  expect(readFiles(sandbox.home)).toEqual(before);
  sandbox.json(["uninstall"]);
  expect(sandbox.hook(start())).toMatchObject(SILENT);
});

test("a hook finds the store from a subfolder, and after the agent has left the repository", () => {
  const { hook, repo, root, id } = withMemory();
  mkdirSync(join(repo, "a", "b"), { recursive: true });
  expect(idsIn(hook(start(), { cwd: join(repo, "a", "b") }).context)).toEqual([id]);
  expect(idsIn(hook(start(), { cwd: root, env: { CLAUDE_PROJECT_DIR: repo } }).context)).toEqual([id]);
});

test.each([
  { input: "", cause: "not JSON" },
  { input: "null", cause: "not a JSON object" },
  { input: '{"hook_event_name":"SessionStart"}', cause: 'no "session_id"' },
  { input: `"${"x".repeat(17 * 2 ** 20)}"`, cause: "16 MiB" },
])("bad input is skipped, and status says why: $cause", ({ input, cause }) => {
  const { run, json } = createSandbox({ spawns: "hook" });
  expect(run(["hook", "claude"], { input })).toMatchObject(SILENT);
  expect(json(["status"]).warnings.join()).toContain(cause);
});

test.each([
  { damage: "a missing store", harm: ({ store }) => rmSync(store, { recursive: true }), says: "no store" },
  {
    damage: "an emptied ledger",
    harm: ({ store }) => writeFileSync(join(store, "audit", "current.binlog"), ""),
    says: "truncated",
  },
  {
    damage: "bad settings",
    harm: ({ kedgeHome }) => writeFileSync(join(kedgeHome, "settings.json"), "{"),
    says: "settings.json",
  },
  {
    damage: "a bad pointer",
    harm: ({ repo }) => writeFileSync(join(repo, ".git", "kedge.json"), "?"),
    says: "kedge.json",
  },
])("$damage does not disturb the agent, and status says why", ({ harm, says }) => {
  const sandbox = withMemory();
  harm(sandbox);
  expect(sandbox.hook(start())).toMatchObject(SILENT);
  expect(sandbox.json(["status"])).toMatchObject({ ok: false, error: expect.stringContaining(says) });
});

test("garbage in the index, the state or the bytecode cache costs nothing", () => {
  const sandbox = withMemory();
  sandbox.hook(start());
  const cache = join(sandbox.kedgeHome, "cache", "hook");
  const files = [
    join(sandbox.store, "index", ".cache", "search.sqlite"),
    inState(sandbox, "state.sqlite"),
    ...readdirSync(cache).map((name) => join(cache, name)),
  ];
  for (const file of files) writeFileSync(file, "garbage".repeat(999));
  expect(idsIn(sandbox.hook(start()).context)).toEqual([sandbox.id]);
});

test("a hook answers a client that never closes its input, however the payload is cut up", async () => {
  const { repo, env, id } = withMemory();
  const child = spawn(process.execPath, [KEDGE_BIN, "hook", "claude"], { cwd: repo, env });
  onTestFinished(() => child.kill());
  // Longer than one read, and every piece ends as a whole object would.
  child.stdin.write(`${JSON.stringify(start("startup", { session_id: "one", filler: "}".repeat(300_000) }))}\n`);
  const [output, [status]] = await Promise.all([text(child.stdout), once(child, "exit")]);
  expect({ output, status }).toEqual({ output: expect.stringContaining(id), status: 0 });
});

test("a hook gives up on input that never comes, or stops half-way, and status says why", async () => {
  const { repo, env, json } = createSandbox({ spawns: "hook" });
  const ends = ["", '{"hook_event_name":"SessionStart","a":{}'].map(async (input) => {
    const child = spawn(process.execPath, [KEDGE_BIN, "hook", "claude"], { cwd: repo, env });
    onTestFinished(() => child.kill());
    child.stdin.write(input);
    const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
    return { status, stdout, stderr };
  });
  expect(await Promise.all(ends)).toEqual([SILENT, SILENT]);
  expect(json(["status"]).warnings.join()).toContain("did not come within 2 seconds");
});

test("a locked store is still read, and status says why a turn waits", async () => {
  const sandbox = withMemory();
  onTestFinished(await takeFileLock(inState(sandbox, "lock.sqlite"), 0));
  expect(idsIn(sandbox.hook(start()).context)).toEqual([sandbox.id]);
  claudeSession(sandbox).turn("We always indent with tabs.");
  expect(sandbox.json(["status"]).warnings).toEqual([
    expect.stringContaining("waiting for the store"),
    expect.stringContaining("Another process is using the store."),
  ]);
});

test("a large index is rebuilt in the background, not while the agent waits", async () => {
  const sandbox = createSandbox({ spawns: "hook" });
  importMemories(
    sandbox,
    Array.from({ length: 2100 }, (_, n) => ({ body: `Note number ${n}.`, kind: n === 0 ? "preference" : "fact" })),
  );
  rmSync(join(sandbox.store, "index"), { recursive: true });
  expect(sandbox.hook(start())).toMatchObject(SILENT);
  await vi.waitUntil(() => existsSync(inState(sandbox, "refresh.lock")), { timeout: 60_000 });
  await vi.waitUntil(() => sandbox.hook(start()).context !== "", { timeout: 60_000, interval: 500 });
  expect(sandbox.json(["refresh"]).rows).toBe(2100);
});
