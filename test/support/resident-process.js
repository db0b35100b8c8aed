// Runs dist/kedge.cjs once for each request, all in this one process. resident.js is the other end.
// Each run has its own arguments, folder, environment and input, and ends as a process does: when nothing is pending.
import childProcess from "node:child_process";
import fs, { closeSync, openSync, readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { Readable } from "node:stream";
import { compileFunction, runInThisContext } from "node:vm";
import workerThreads from "node:worker_threads";
import "./skip-fsync.js";
import { REPLIES, REQUESTS, receive, send } from "./pipes.js";

const [program, folder] = process.argv.slice(2);
/** No system gives out so high an id, so Kedge takes this process to have ended. */
const ENDED_PID = 2 ** 30;

/** The last byte of a file of bytecode counts how often it has been saved. */
const SAVED_OFTEN = Buffer.of(255);
const isBytecode = (file) => /\/cache\/\w+\/.*\.bin$/.test(file);

const bundles = new Map();
let refreshes;

/** What the entry point gets from `require`, so that `loadCached` loads each bundle once and saves no bytecode. */
const STAND_INS = {
  "node:vm": {
    Script: class {
      constructor(code, { filename }) {
        this.runInThisContext = () => (module, exports) => {
          if (!bundles.has(filename)) runInThisContext(code, { filename })(module, exports, require, filename);
          module.exports = bundles.get(filename) ?? module.exports;
          bundles.set(filename, module.exports);
        };
      }
    },
  },
  "node:fs": {
    ...fs,
    readFileSync: (file, options) =>
      bundles.has(file) || isBytecode(file) ? SAVED_OFTEN : readFileSync(file, options),
  },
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

const require = createRequire(program);
const source = readFileSync(program, "utf8").replace(/^#!.*/, "");
const entry = compileFunction(source, ["require", "__filename", "__dirname"], { filename: program });

function start({ args, cwd, env }) {
  process.argv = [process.execPath, program, ...args];
  process.chdir(cwd);
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
  // A file that is opened takes the lowest free descriptor.
  closeSync(0);
  openSync(join(folder, "stdin"), "r");
  // Unlike a file's stream, this one leaves the descriptor open when it is destroyed.
  const stdin = new Readable({
    read() {
      const rest = readFileSync(0);
      this.push(rest.length > 0 ? rest : null);
    },
  });
  Object.defineProperty(process, "stdin", { value: stdin, configurable: true });
  process.exitCode = 0;
  refreshes = [];
  entry((name) => STAND_INS[name] ?? require(name), program, dirname(program));
}

function serveNext() {
  const request = receive(REQUESTS);
  if (!request) return rmSync(folder, { recursive: true });
  // Node emits `beforeExit` again only if the loop has had something more to do.
  setImmediate(start, request);
  process.once("beforeExit", () => {
    process.removeAllListeners("uncaughtException");
    process.stdout.removeAllListeners("error");
    send(REPLIES, { status: process.exitCode, refreshes });
    serveNext();
  });
}

serveNext();
