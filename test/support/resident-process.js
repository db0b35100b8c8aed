// Runs dist/kedge.cjs once for each request, all in this one process. resident.js is the other end.
// Each run has its own arguments, folder, environment and input, and ends as a process does: when nothing is pending.
import childProcess from "node:child_process";
import { closeSync, createReadStream, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { compileFunction } from "node:vm";
import workerThreads from "node:worker_threads";
import { readLine } from "./read-line.js";

const [program, folder] = process.argv.slice(2);
const [REQUESTS, REPLIES] = [3, 4];
/** No system gives out so high an id, so Kedge takes this process to have ended. */
const ENDED_PID = 2 ** 30;

const bundles = new Map();
let refreshes;

/** Takes the place of the entry point's `loadCached`: each bundle is loaded once, and no bytecode is saved. */
const once = (loadCached) => (file, folder, variant) => {
  if (!bundles.has(file)) bundles.set(file, loadCached(file, folder, variant).exports);
  return { exports: bundles.get(file), keep() {} };
};

// A refresh that a hook launches is handed back, to be the next run.
const { spawn } = childProcess;
childProcess.spawn = (command, [file, ...args], options) => {
  if (file !== program || args[0] !== "refresh") return spawn(command, [file, ...args], options);
  refreshes.push({ args, cwd: options.cwd, env: { ...options.env } });
  return { pid: ENDED_PID, on: () => ({ unref() {} }) };
};
// That refresh's watchdog is a thread which is given a time, and would then end this process.
workerThreads.Worker = new Proxy(workerThreads.Worker, {
  construct: (Worker, [code, options]) =>
    typeof options?.workerData === "number" ? { unref() {} } : new Worker(code, options),
});
process.exit = (code) => {
  process.exitCode = code;
};

const source = readFileSync(program, "utf8").replace(/^#!.*/, '"use strict"; loadCached = once(loadCached);');
const entry = compileFunction(source, ["once", "require", "__filename", "__dirname"], { filename: program });

function start({ args, cwd, env }) {
  process.argv = [process.execPath, program, ...args];
  process.chdir(cwd);
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
  // A file that is opened takes the lowest free descriptor.
  closeSync(0);
  const fd = openSync(join(folder, "stdin"), "r");
  Object.defineProperty(process, "stdin", {
    value: createReadStream("", { fd, autoClose: false }),
    configurable: true,
  });
  process.exitCode = 0;
  refreshes = [];
  entry(once, createRequire(program), program, dirname(program));
}

function serveNext() {
  const request = readLine(REQUESTS);
  if (!request) return rmSync(folder, { recursive: true });
  // Node emits `beforeExit` again only if the loop has had something more to do.
  setImmediate(start, JSON.parse(request));
  process.once("beforeExit", () => {
    process.removeAllListeners("uncaughtException");
    process.stdout.removeAllListeners("error");
    writeFileSync(REPLIES, `${JSON.stringify({ status: process.exitCode, refreshes })}\n`);
    serveNext();
  });
}

serveNext();
