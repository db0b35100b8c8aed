import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { expect } from "vitest";
import { clientArguments } from "../store/support.js";
import { KEDGE_BIN, waitForRefreshes } from "../support/sandbox.js";

const PRELOAD = new URL("kills-preload.js", import.meta.url).href;

const wholeLines = (output) =>
  output
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));

/**
 * Runs a job's `calls`, or its `hook`, in a process of its own, which is killed at step `at` if it gets that far.
 * Resolves to how many of the job's parts it acknowledged, and to the `step` of the kill or the count of all `steps`.
 */
export async function runUntilKilled({ box, location }, { calls, hook }, kill = {}) {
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
