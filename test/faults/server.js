// A client's side of the running server, and what a call before a tool is answered by either route.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished } from "vitest";
import { eachLine } from "../../src/platform/each-line.ts";
import { listProcesses } from "../support/processes.js";
import { KEDGE_BIN } from "../support/sandbox.js";
import { hookCall, keyOf } from "../support/server-hooks.js";

const HANG_MS = 60_000;

/** The servers that have not been ended. */
const servers = new Set();

/** The request that a client makes of a hook's payload, in a new session unless the payload names one. */
export function hookRequest(box, payload, client = "claude") {
  const params = hookCall(client, keyOf(box.kedgeHome), { session_id: randomUUID(), cwd: box.repo, ...payload });
  return { jsonrpc: "2.0", method: "tools/call", params };
}

export const beforeTool = (tool, more) => ({ hook_event_name: "PreToolUse", ...tool, ...more });

/** The rules that a hook's output names: as the reasons for a stop, or as context. */
export function answerIn(output) {
  const { permissionDecisionReason = "", additionalContext = "" } = JSON.parse(output || "{}").hookSpecificOutput ?? {};
  const idsIn = (said) => [...said.matchAll(/^- \[(mem-\w+)/gm)].map(([, id]) => id).sort();
  return { stoppedBy: idsIn(permissionDecisionReason), told: idsIn(additionalContext) };
}

export const askCommand = (box, payload) => answerIn(box.hook({ session_id: randomUUID(), ...payload }).stdout);

/** Starts a server, which finds its own id in SERVER_PID. It and its children have the home on their command lines. */
export function startServer(box, { args = ["mcp", "--host", "claude"], env } = {}) {
  const line = [process.execPath, KEDGE_BIN, ...args, "--home", box.kedgeHome];
  const options = { cwd: box.repo, env: { ...box.env, ...env } };
  const child = spawn("sh", ["-c", 'export SERVER_PID=$$; exec "$@"', "sh", ...line], options);
  servers.add(child.pid);
  onTestFinished(() => void child.kill("SIGKILL"));
  child.stdin.on("error", () => {});
  const stderr = text(child.stderr);
  const exited = once(child, "exit");
  const waiting = new Map();
  const silent = eachLine(child.stdout, (reply) => waiting.get(JSON.parse(reply).id)?.(JSON.parse(reply)));
  const write = (bytes) => child.stdin.write(Buffer.concat([Buffer.from(bytes), Buffer.from("\n")]));

  /** The reply, or undefined if the server ends first. `encode` gives the line that is sent. */
  function request(message, encode = JSON.stringify) {
    const id = randomUUID();
    write(encode({ id, ...message }));
    const hung = sleep(HANG_MS, undefined, { ref: false }).then(() => Promise.reject(new Error("No reply came.")));
    return Promise.race([silent, hung, new Promise((done) => waiting.set(id, done))]);
  }

  async function hook(payload) {
    const reply = await request(hookRequest(box, payload));
    expect(reply, "The server must answer.").toHaveProperty("result");
    return reply.result.content[0].text;
  }

  /** Closes its input, as a client does. Resolves to the signal that had killed it, if one had. */
  async function end() {
    child.stdin.end();
    const [code, signal] = await exited;
    servers.delete(child.pid);
    const left = () =>
      listProcesses().filter(({ pid, line }) => line.includes(`--home ${box.kedgeHome}`) && !servers.has(Number(pid)));
    await expect.poll(left, { timeout: 60_000, message: "No process may be left." }).toEqual([]);
    expect({ code: code ?? 0, stderr: await stderr }).toEqual({ code: 0, stderr: "" });
    return signal;
  }
  return { write, request, hook, end, ask: async (payload) => answerIn(await hook(payload)) };
}
