import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect } from "vitest";
import { bash } from "../rules/support.js";
import { clientArguments } from "../store/support.js";
import { KEDGE_BIN, waitForRefreshes } from "../support/sandbox.js";
import { beforeTool, startServer } from "./server.js";

const PRELOAD = new URL("kills-preload.js", import.meta.url).href;

const wholeLines = (output) =>
  output
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));

/** Sends a session's requests until one is not answered as it `says`. A server that loses a child must go on. */
async function serveUntilKilled({ box }, { calls, session }, { at, witness }) {
  const reportFile = join(box.root, "steps");
  writeFileSync(reportFile, "");
  const KILL = JSON.stringify({ at, witness, session, reportFile, isWholeProcess: true });
  const env = { KILL, NODE_OPTIONS: `--import ${PRELOAD}`, CLAUDE_CODE_SESSION_ID: session.id };
  const server = startServer(box, { env });
  const replies = [];
  for (const { request, says } of calls) {
    const reply = await server.request(request);
    if (!JSON.stringify(reply?.result ?? "").includes(says)) break;
    replies.push(reply);
  }
  const { command, id } = session.guarded;
  const sparesServer = session.argument && !session.killsServer;
  if (sparesServer) expect(await server.ask(beforeTool(bash(command)))).toMatchObject({ stoppedBy: [id] });
  const signal = await server.end();
  const { step, steps } = Object.assign({}, ...wholeLines(readFileSync(reportFile, "utf8")));
  if (sparesServer || !step) expect(signal).toBeNull();
  return { acknowledged: replies.length, isInside: step !== undefined, step, steps };
}

/**
 * Runs a job's `calls`, or its `hook`, in a process of its own, which is killed at step `at` if it gets that far.
 * Resolves to how many of the job's parts it acknowledged, and to the `step` of the kill or the count of all `steps`.
 */
export async function runUntilKilled(world, job, kill = {}) {
  if (job.session) return serveUntilKilled(world, job, kill);
  const [{ box, location }, { calls, hook }] = [world, job];
  const { late } = kill;
  const args = hook ? [KEDGE_BIN, "hook", "claude"] : clientArguments(location, calls);
  const child = spawn(process.execPath, ["--import", PRELOAD, ...args], {
    cwd: box.repo,
    env: { ...box.env, KILL: JSON.stringify({ isWholeProcess: Boolean(hook), ...kill }) },
    stdio: [hook ? "pipe" : "ignore", "pipe", "pipe", "pipe"],
  });
  child.stdin?.on("error", () => {}).end(JSON.stringify(hook));
  let reports = "";
  child.stdio[3].on("data", (chunk) => {
    reports += chunk;
    if (late && reports.includes('"step"')) child.kill("SIGKILL");
  });
  const [[code, signal], stdout, stderr] = await Promise.all([
    once(child, "close"),
    text(child.stdout),
    text(child.stderr),
  ]);
  // A hook's refresh would recover from the next kill, between one check and another.
  if (hook) waitForRefreshes(box.root);
  expect({ code: code ?? 0, stderr }).toEqual({ code: 0, stderr: "" });
  const answers = wholeLines(stdout);
  expect(answers.filter(({ remedy }) => remedy)).toEqual([]);
  const { step, steps } = Object.assign({}, ...wholeLines(reports));
  // A hook answers nothing, and may leave work for the next one.
  const isInside = signal === "SIGKILL" && (hook ? steps === undefined : answers.length < calls.length);
  return { acknowledged: answers.length, isInside, step, steps };
}
