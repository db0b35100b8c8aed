// Faults that users of such tools report, where no other test has their input. README.md says where the rest are.
import { execFile, execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test, vi } from "vitest";
import { jsonLines, openIn } from "../api/support.js";
import { claudeSession, memoriesOf } from "../capture/session.js";
import { idsIn, prompt, start } from "../hooks/support.js";
import { idsFound, storeWith } from "../store/support.js";
import { RUNS } from "../support/runs.js";
import { createSandbox, isRunning, KEDGE_BIN, writeFiles } from "../support/sandbox.js";
import { PATIENCE_MS } from "./fuzz-support.js";
import { preloading } from "./preload.js";

const NOBODY = 65534;
const range = (length) => Array.from({ length }, (_, n) => n);

test("no server outlives a client that is killed, however far it had got", { timeout: PATIENCE_MS }, async () => {
  const box = createSandbox();
  const clientInfo = { name: "claude-code", version: "1" };
  const requests = [
    { id: 1, method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo } },
    { id: 2, method: "tools/call", params: { name: "remember", arguments: { body: "Otters swim." } } },
  ].map((request) => ({ jsonrpc: "2.0", ...request }));
  // The server inherits the client's stdout, so that pipe closes only when both are gone.
  const script = `
    const [, bin, input] = process.argv;
    const stdio = ["pipe", "inherit", "inherit"];
    const server = require("node:child_process").spawn(process.execPath, [bin, "mcp"], { stdio });
    server.stdin.write(input, () => console.log("started"));`;
  for (const session of range(Math.min(50, Math.max(3, RUNS / 25)))) {
    const moment = ["started", "serverInfo", '"content"'][session % 3];
    const args = ["-e", script, KEDGE_BIN, jsonLines(...requests)];
    const client = spawn(process.execPath, args, { cwd: box.repo, env: box.env });
    client.stdout.on("data", (data) => data.includes(moment) && client.kill("SIGKILL"));
    expect(await once(client, "close")).toEqual([null, "SIGKILL"]);
  }
});

test("a refresh that a hook started ends by itself when it is stuck, and takes its git along", async () => {
  const box = createSandbox();
  // The hook then has no need of git itself.
  box.json(["list"]);
  const [pidFile, timeIsUp] = [join(box.root, "pids"), join(box.root, "time-is-up")];
  const hangs = '#!/bin/sh\necho $PPID $$ > "$HOME/pids" && mv "$HOME/pids" "$HOME/.."\nexec sleep 100\n';
  writeFiles(box.root, { "bin/git": hangs });
  chmodSync(join(box.root, "bin/git"), 0o755);
  const env = { ...preloading("watchdog-preload.cjs"), TIME_IS_UP: timeIsUp, PATH: `${box.root}/bin:${box.env.PATH}` };
  expect(box.hook(start(), { env, waits: false })).toMatchObject({ status: 0, stderr: "" });
  await vi.waitUntil(() => existsSync(pidFile), { timeout: 30_000 });
  const pids = readFileSync(pidFile, "utf8").split(" ").map(Number);
  onTestFinished(() => {
    for (const pid of pids.filter(isRunning)) process.kill(pid, "SIGKILL");
  });
  expect(pids.map(isRunning)).toEqual([true, true]);
  writeFiles(box.root, { "time-is-up": "" });
  await vi.waitFor(() => expect(pids.filter(isRunning)).toEqual([]), { timeout: 20_000 });
});

/** A limit of no bytes a file fails every write, as a full disk does, and needs no privilege. */
const withoutRoom = (box) => (args, input) =>
  spawnSync("sh", ["-c", 'ulimit -f 0; exec "$@"', "sh", process.execPath, KEDGE_BIN, ...args], {
    cwd: box.repo,
    env: box.env,
    input,
    encoding: "utf8",
  });

/** Root ignores permissions, so under root the command runs as another user. */
const readOnly = (box) => (args, input) => {
  const user = process.getuid() === 0 ? { uid: NOBODY } : {};
  if (user.uid) execFileSync("chown", ["-R", String(NOBODY), box.root]);
  execFileSync("chmod", ["-R", "a-w", box.kedgeHome]);
  try {
    return spawnSync(process.execPath, [KEDGE_BIN, ...args], {
      cwd: box.repo,
      env: box.env,
      input,
      encoding: "utf8",
      ...user,
    });
  } finally {
    execFileSync("chmod", ["-R", "u+w", box.kedgeHome]);
  }
};

test.each([
  { state: "read-only", runner: readOnly, says: /cannot write here/ },
  { state: "out of room", runner: withoutRoom, says: /Nothing can be saved/ },
])("a home that is $state blocks no prompt, and the turn is captured once that is over", ({ runner, says }) => {
  const box = createSandbox();
  box.json(["remember", "Prices are stored as integer cents."]);
  const session = claudeSession(box);
  session.write("We always indent with tabs.");
  const run = runner(box);
  for (const event of [prompt("How are prices stored?"), { hook_event_name: "Stop" }]) {
    const payload = { session_id: "claude-1", cwd: box.repo, transcript_path: session.path, ...event };
    expect(run(["hook", "claude"], JSON.stringify(payload))).toMatchObject({ status: 0, stderr: "" });
  }
  expect(run(["status"]).output.join("")).toMatch(says);
  expect(memoriesOf(box, "preference")).toEqual([]);
  session.stop();
  expect(memoriesOf(box, "preference")).toHaveLength(1);
});

test("1,000 waiting episodes cost no more calls than the daily cap", async () => {
  let calls = 0;
  const server = createServer((request, response) => {
    calls++;
    request.resume();
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ choices: [{ message: { content: '{"memories": []}' } }] }));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const box = createSandbox();
  const base_url = `http://127.0.0.1:${server.address().port}/v1`;
  const distiller = { provider: "openai", model: "mock", base_url, api_key_env: "MOCK_KEY", daily_calls: 3 };
  writeFiles(box.kedgeHome, { "settings.json": JSON.stringify({ distiller }) });
  const store = await openIn(box);
  await store.rememberAll(range(1000).map((n) => ({ body: `Looked into ticket ${n}.`, kind: "episode" })));
  const options = { cwd: box.repo, env: { ...box.env, MOCK_KEY: "mock" } };
  for (const command of ["distil", "refresh"]) {
    await promisify(execFile)(process.execPath, [KEDGE_BIN, command], options);
    expect(calls).toBe(3);
  }
});

test("5,000 memories, some at the size limit, are injected within the budgets", async () => {
  const box = createSandbox();
  const store = await openIn(box);
  const atLimit = (n) => `Zebra crossing ${n} `.padEnd(64 * 1024, "release checklist entry ");
  const bodyOf = (n) => (n >= 4994 ? atLimit(n) : `Checklist entry ${n}.`);
  await store.rememberAll(range(5000).map((n) => ({ body: bodyOf(n), kind: n % 2 ? "fact" : "preference" })));
  // The client's cap, which the rules may fill, and 600 tokens at four characters each.
  for (const [event, mostChars] of [
    [start(), 10_000],
    [prompt("zebra crossing", { session_id: "other" }), 2400],
  ]) {
    const { context } = box.hook(event);
    expect(idsIn(context)).not.toEqual([]);
    expect(context.length).toBeLessThan(mostChars);
  }
});

test("words that trip a search engine are found, and its syntax finds nothing", async () => {
  const found = {
    连接池: "我们使用数据库连接池来降低延迟。",
    "C++": "The codec is C++.",
    "rm -rf": "Never run rm -rf here.",
    "don't": "We don't deploy on Fridays.",
    "k:v": "Labels look like k:v.",
  };
  const { store, ids } = await storeWith(...Object.values(found));
  for (const [at, query] of Object.keys(found).entries())
    expect(await idsFound(store, query), query).toEqual([ids[at]]);
  for (const query of ['"', "NEAR("]) expect(await idsFound(store, query), query).toEqual([]);
});
