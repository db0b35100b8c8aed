// What is particular to hooks that the running server answers. The `served` project covers what they say.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { takeFileLock } from "../../src/platform/file-lock.ts";
import { bodiesOf, claudeSession, fetched, messageOf } from "../capture/session.js";
import { connect } from "../mcp/support.js";
import { startServer } from "../support/pipes.js";
import {
  createSandbox,
  filesHolding,
  inState,
  isRunning,
  KEDGE_BIN,
  waitForRefreshes,
  writeFiles,
} from "../support/sandbox.js";
import { hookCall, keyOf } from "../support/server-hooks.js";
import { prompt, start } from "./support.js";

const CART = "export function cartTotal(items) {\n  return sum(items);\n}\n";
const FACT = "`cartTotal` in cart.js adds up integer cents.";
const ASKED = "Does cartTotal add up integer cents?";
const RULE = "Never use var.";

const read = (box) => ({
  hook_event_name: "PostToolUse",
  tool_name: "Read",
  tool_input: { file_path: join(box.repo, "cart.js") },
});

async function createServed({ env, name } = {}) {
  const box = createSandbox({ files: { "cart.js": CART } });
  const key = keyOf(box.kedgeHome);
  const server = await connect(box, { env, name });
  let sessions = 0;
  const callOf = (payload, client = "claude") =>
    hookCall(client, key, { session_id: `session-${sessions++}`, cwd: box.repo, ...payload });
  const send = async (payload) => (await server.client.callTool(callOf(payload))).content[0].text;
  return { box, ...server, callOf, send };
}

test("the next call sees another process's write, an edit to the code, a purge and a setting", async () => {
  const { box, send } = await createServed();
  expect(await send(prompt(ASKED))).toBe("");
  const { id } = box.json(["remember", FACT]);
  expect(await send(prompt(ASKED))).toContain(id);
  expect(await send(read(box))).toContain(id);

  writeFiles(box.repo, { "cart.js": "export const empty = true;\n" });
  expect(await send(prompt(ASKED))).toBe("");
  writeFiles(box.repo, { "cart.js": CART });
  expect(await send(prompt(ASKED))).toContain(id);

  waitForRefreshes(box.root);
  expect(box.json(["forget", id, "--purge", "--reason", "Test.", "--yes"])).toMatchObject({ ok: true });
  expect(filesHolding(box.kedgeHome, "adds up integer cents")).toEqual([]);
  expect(await send(prompt(ASKED))).toBe("");

  box.json(["config", "capture", "false"]);
  await send(prompt(RULE));
  expect(bodiesOf(box, "preference")).toEqual([]);
  box.json(["config", "capture", "true"]);
  expect(await send(prompt(RULE))).toContain("systemMessage");
  expect(bodiesOf(box, "preference")).toEqual([RULE]);
});

test("the next call sees Kedge switched off and on, and databases that were deleted", async () => {
  const { box, send } = await createServed();
  const { id } = box.json(["remember", FACT]);
  expect(await send(prompt(ASKED))).toContain(id);
  box.json(["uninstall"]);
  expect(await send(prompt(ASKED))).toBe("");
  box.json(["init", "--host", "none"]);

  rmSync(join(box.store, "index", ".cache"), { recursive: true });
  for (const end of ["", "-wal", "-shm"]) rmSync(inState(box, `state.sqlite${end}`));
  expect(await send(prompt(ASKED))).toContain(id);
  expect(box.json(["status"]).most_used).toMatchObject([{ id, injected: 1 }]);
});

test("a hook is answered while a save and a typed rule wait for the store", async () => {
  const { box, call, send } = await createServed();
  const { id } = box.json(["remember", FACT]);
  const unlock = await takeFileLock(inState(box, "lock.sqlite"), 0);
  const finished = [];
  const slow = [call("remember", { body: "Invoices are numbered per year." }), send(prompt(RULE))];
  for (const one of slow) void one.then(() => finished.push("slow"));
  expect(await send(read(box))).toContain(id);
  expect(finished).toEqual([]);
  unlock();
  expect((await Promise.all(slow))[0]).toMatchObject({ isError: false });
});

test("a hook is answered while the tools are stuck", async () => {
  const { box, call, send } = await createServed();
  const { id } = box.json(["remember", FACT]);
  // Opening a named pipe blocks their process until the other end is opened. Only the tools read this file.
  const pipe = inState(box, "verdict.json");
  execFileSync("mkfifo", [pipe]);
  const saving = call("remember", { body: "Invoices are numbered per year." });
  const writer = await open(pipe, "w");
  expect(await send(read(box))).toContain(id);
  rmSync(pipe);
  await writer.close();
  await saving;
});

test("the tools' process ends when idle, and one that is killed fails only the call in hand", async () => {
  const { box, client, call } = await createServed();
  const child = () => spawnSync("pgrep", ["-P", String(client.transport.pid)], { encoding: "utf8" }).stdout.trim();
  await expect.poll(child, { timeout: 60_000 }).toBe("");
  expect(await call("remember", { body: FACT })).toMatchObject({ isError: false });
  expect(box.json(["list"]).memories).toMatchObject([{ agent: "claude" }]);

  const unlock = await takeFileLock(inState(box, "lock.sqlite"), 0);
  const saving = call("remember", { body: "Invoices are numbered per year." });
  await client.ping();
  process.kill(Number(child()), "SIGKILL");
  await expect(saving).rejects.toThrow("Try again");
  unlock();
  expect((await call("recall", { query: "cents" })).text).toContain("integer cents");
});

test("a hook or a call that is far too long is refused, and the server goes on", async () => {
  const { box, call, send } = await createServed();
  const { id } = box.json(["remember", FACT]);
  const long = "cents ".repeat(3_000_000);
  expect(await send(prompt(long))).toBe("");
  expect(box.json(["status"]).warnings).toEqual([expect.stringContaining("over the limit of 16 MiB")]);
  await expect(call("remember", { body: long })).rejects.toThrow("over the limit");
  expect(await send(prompt(ASKED))).toContain(id);
  expect((await call("recall", { query: "cents" })).text).toContain(id);
});

describe("a model cannot forge a hook", () => {
  test("the tool is not listed", async () => {
    const { client } = await createServed();
    expect((await client.listTools()).tools.map(({ name }) => name)).not.toContain("hook");
  });

  test.each([
    { forgery: "no key", change: { key: undefined } },
    { forgery: "a guessed key", change: { key: "0".repeat(32) } },
    { forgery: "a client with no such hooks", change: { client: "gemini" } },
    { forgery: "Claude Code's mark of a model's call", _meta: { "claudecode/toolUseId": "toolu_1" } },
    { forgery: "Codex's mark of a model's call", client: "codex", _meta: { callId: "call_1", threadId: "session-0" } },
  ])("a call with $forgery does nothing", async ({ client: sender, change, _meta }) => {
    const { box, client, callOf } = await createServed();
    const real = callOf(prompt(RULE), sender);
    const forged = { ...real, arguments: { ...real.arguments, ...change }, _meta };
    expect(JSON.stringify(await client.callTool(forged).catch(String))).not.toContain(RULE);
    expect(bodiesOf(box)).toEqual([]);
    await client.callTool(real);
    expect(bodiesOf(box)).toEqual([RULE]);
  });
});

test("with KEDGE=off the server offers no tools, and answers hooks with nothing", async () => {
  const { box, client, send } = await createServed({ env: { KEDGE: "off" } });
  box.json(["remember", FACT]);
  expect((await client.listTools()).tools).toEqual([]);
  expect(await send(prompt(ASKED))).toBe("");
});

/** A session whose hooks are those that `init` wrote. */
function createConnected() {
  const box = createSandbox({ init: false, files: { "cart.js": CART } });
  box.json(["init", "--host", "claude"]);
  const session = claudeSession(box);
  const speaker = { session_id: "claude-1", transcript_path: session.path, cwd: box.repo };
  const command = (payload, env) =>
    box.run(["hook", "claude", "--with-server"], { env, input: JSON.stringify({ ...speaker, ...payload }) });
  const serve = (payload, env) => {
    const server = startServer([KEDGE_BIN, "mcp", "--host", "claude"], { cwd: box.repo, env: { ...box.env, ...env } });
    const params = hookCall("claude", keyOf(box.kedgeHome), { ...speaker, ...payload });
    server.ask({ jsonrpc: "2.0", id: 1, method: "tools/call", params });
    let isStopped = false;
    const stop = () => {
      if (!isStopped) server.stop();
      isStopped = true;
      while (isRunning(server.pid));
    };
    onTestFinished(stop);
    return stop;
  };
  const statusOfSave = () => {
    const env = { CLAUDE_CODE_CHILD_SESSION: "1", CLAUDE_CODE_SESSION_ID: "claude-1" };
    const { id } = box.json(["remember", "Refunds go through the gateway."], { env });
    return box.json(["list", "--all"]).memories.find((memory) => memory.id === id).status;
  };
  return { box, session, command, serve, statusOfSave };
}

const STOP = { hook_event_name: "Stop" };
const SUBAGENT = { hook_event_name: "SubagentStart", agent_id: "helper" };

test("what the session's start said of who is there stands, whatever the server's variables say", () => {
  const { box, command, serve } = createConnected();
  command(start(), { CLAUDE_CODE_SESSION_ATTENDED: "1", CLAUDE_CODE_ENTRYPOINT: "sdk-ts" });
  serve(prompt(RULE), { CLAUDE_CODE_ENTRYPOINT: "sdk-ts" });
  command(start(), { CLAUDE_CODE_SESSION_ATTENDED: "0" });
  serve(prompt("Never use eval."), { CLAUDE_CODE_SESSION_ATTENDED: "1" });
  expect(bodiesOf(box, "preference")).toEqual([RULE]);
});

describe("when the server does not answer", () => {
  test("the turn's rule is still kept, and status says so until the server is back", () => {
    const { box, session, command, serve } = createConnected();
    command(start());
    session.write(RULE);
    expect(command(STOP)).toMatchObject({ stdout: "", stderr: "" });
    expect(bodiesOf(box, "preference")).toEqual([RULE]);
    expect(box.json(["status"]).problems).toMatchObject([
      { message: expect.stringContaining("MCP server is down"), remedy: expect.stringContaining("--command-hooks") },
    ]);
    serve(prompt("Go on."));
    command(STOP);
    expect(box.json(["status"])).toMatchObject({ problems: [], warnings: [] });
  });

  test.each([
    { server: "never answers", tools: [], hasSubagent: false, status: "active" },
    { server: "never answers", tools: [fetched()], hasSubagent: false, status: "candidate" },
    { server: "never answers", tools: [], hasSubagent: true, status: "candidate" },
    { server: "ends under the subagent", tools: [], hasSubagent: true, status: "candidate" },
    { server: "answers", tools: [], hasSubagent: true, status: "active" },
  ])("a save is $status if it $server: $tools.length fetches, subagent $hasSubagent", (row) => {
    const { session, command, serve, statusOfSave } = createConnected();
    command(start());
    const stop = row.server === "never answers" ? undefined : serve(prompt("Look around."));
    session.write("Look around.", "Done.", row.tools);
    if (row.hasSubagent) command(SUBAGENT);
    if (row.server === "ends under the subagent") stop();
    expect(statusOfSave()).toBe(row.status);
  });

  test("a session that is resumed with a new server is not marked for its earlier subagents", () => {
    const { command, serve, statusOfSave } = createConnected();
    command(start());
    const stop = serve(prompt("Look around."));
    for (const payload of [SUBAGENT, STOP]) command(payload);
    stop();
    command(start("resume"));
    serve(prompt("Go on."));
    expect(statusOfSave()).toBe("active");
  });

  const failure = (stderr) => ({
    type: "attachment",
    attachment: { type: "hook_non_blocking_error", hookName: "UserPromptSubmit", stderr },
  });
  const FAILURE = failure("MCP server 'kedge' not connected");

  test("a session with no log counts as having read outside text", () => {
    const { command, statusOfSave } = createConnected();
    command(start());
    expect(statusOfSave()).toBe("candidate");
  });

  test("the mark of a subagent outlasts a turn that never ended", () => {
    const { session, command, serve, statusOfSave } = createConnected();
    session.write("Look around.");
    for (const payload of [start(), SUBAGENT, { hook_event_name: "SessionEnd" }, start("resume")]) command(payload);
    serve(prompt("Go on."));
    expect(statusOfSave()).toBe("candidate");
  });

  test("a store that is deleted is not made again by a recall", async () => {
    const { box, call } = await createServed();
    await call("recall", { query: "cents" });
    rmSync(box.store, { recursive: true });
    expect(await call("recall", { query: "cents" })).toMatchObject({ isError: true });
    expect(existsSync(box.store)).toBe(false);
  });

  test("a session that was open during init has commands until its client has gone", async () => {
    const client = spawn("cat");
    onTestFinished(() => client.kill());
    const { box, session, command, statusOfSave } = createConnected();
    const settings = () => readFileSync(join(box.home, ".claude/settings.json"), "utf8");
    const served = settings();
    session.say("Look around.");
    session.append(FAILURE);
    command(SUBAGENT);
    expect(messageOf(command(STOP, { CLAUDE_PID: String(client.pid) }))).toContain("until you have quit it");
    expect(settings()).not.toContain("mcp_tool");
    expect(statusOfSave()).toBe("candidate");
    session.stop();
    expect(settings()).not.toContain("mcp_tool");
    client.kill();
    await once(client, "close");
    session.stop();
    expect(settings()).toBe(served);
    expect(box.json(["status"])).toMatchObject({ problems: [], warnings: [] });
  });

  test.each([
    { shown: "to a person", records: [FAILURE], attended: "1", type: "command" },
    { shown: "to nobody", records: [FAILURE], attended: "0", type: "mcp_tool" },
    { shown: "of an old server", records: [failure("Tool hook not found")], attended: "1", type: "command" },
    { shown: "of another hook", records: [failure("lint failed")], attended: "1", type: "mcp_tool" },
    { shown: "never", records: [], attended: "1", type: "mcp_tool" },
  ])("errors that were shown $shown leave hooks of type $type", ({ records, attended, type }) => {
    const { box, session, command } = createConnected();
    const typeNow = () =>
      JSON.parse(readFileSync(join(box.home, ".claude/settings.json"))).hooks.UserPromptSubmit[0].hooks[0].type;
    const env = { CLAUDE_CODE_SESSION_ATTENDED: attended };
    command(start(), env);
    session.write("Look around.");
    session.append(...records);
    const message = messageOf(command(STOP, env));
    expect(typeNow()).toBe(type);
    if (type !== "command") return expect(message).toBeUndefined();

    expect(message).toContain("--no-command-hooks");
    expect(box.json(["status"])).toMatchObject({ problems: [], warnings: [message] });
    box.json(["init", "--host", "claude"]);
    expect(typeNow()).toBe("command");
    box.json(["init", "--host", "claude", "--no-command-hooks"]);
    expect(typeNow()).toBe("mcp_tool");
    box.json(["uninstall"]);
    expect(filesHolding(join(box.home, ".claude"), "kedge.cjs")).toEqual([]);
  });
});
