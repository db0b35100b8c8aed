// Starting `kedge` costs ten times what most commands then do, so each test worker keeps one process that runs them all.
// It is apart from the worker, so locks and mocks are not shared, and a test can wait for it as for `spawnSync`.
import { execFileSync, spawn } from "node:child_process";
import { closeSync, constants, mkdtempSync, openSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { KEDGE_BIN } from "./hub-process.js";
import { readLine } from "./read-line.js";

const SCRIPT = fileURLToPath(new URL("resident-process.js", import.meta.url));

let resident;

/** Both ends of a pipe. Node's own pipes cannot be waited on without returning to the event loop. */
function openPipe(path) {
  execFileSync("mkfifo", [path]);
  // Opening one end blocks until the other is open.
  const both = openSync(path, constants.O_RDWR);
  const ends = { read: openSync(path, "r"), write: openSync(path, "w") };
  closeSync(both);
  return ends;
}

function startResident() {
  const folder = mkdtempSync(join(tmpdir(), "kedge-resident-"));
  const [stdin, stdout, stderr] = ["stdin", "stdout", "stderr"].map((name) => join(folder, name));
  const [requests, replies] = ["requests", "replies"].map((name) => openPipe(join(folder, name)));
  const given = [openSync(stdout, "a"), openSync(stderr, "a"), requests.read, replies.write];
  spawn(process.execPath, [SCRIPT, KEDGE_BIN, folder], { env: {}, stdio: ["ignore", ...given] }).unref();
  for (const fd of given) closeSync(fd);
  return { stdin, stdout, stderr, requests: requests.write, replies: replies.read };
}

function drain(file) {
  const text = readFileSync(file, "utf8");
  if (text) truncateSync(file);
  return text;
}

/** Runs a command line of `kedge`, and then any refresh that it launched. */
export function runInResident(args, { cwd, env, input = "" }) {
  resident ??= startResident();
  writeFileSync(resident.stdin, input);
  writeFileSync(resident.requests, `${JSON.stringify({ args, cwd, env })}\n`);
  const reply = readLine(resident.replies);
  const [stdout, stderr] = [resident.stdout, resident.stderr].map(drain);
  if (!reply) {
    resident = undefined;
    throw new Error(`kedge ${args.join(" ")} crashed.\n${stderr}`);
  }
  const { status, refreshes } = JSON.parse(reply);
  for (const refresh of refreshes) runInResident(refresh.args, refresh);
  return { status, signal: null, stdout, stderr };
}
