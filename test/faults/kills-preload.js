// Counts a process's steps (file changes, SQL that writes, requests) and ends it with SIGKILL at the chosen one.
// A `late` kill is left to the parent, so it lands wherever the process has got to, even inside SQLite.
// Given the `witness` file, only the steps inside a commit count, so that the kill leaves something to recover.
// In a `session`, only one of a server's processes counts, and the kill may be of the server above it.
import { existsSync, openSync, readFileSync, writeSync } from "node:fs";
import { createRequire } from "node:module";
import { connect } from "../../dist/platform/sqlite/driver.js";
import { watchFileSteps } from "../store/file-steps.js";

const { at, late, witness, isWholeProcess, session, reportFile } = JSON.parse(process.env.KILL);
const role = ["--server", "--tools", "refresh"].find((argument) => process.argv.includes(argument));
const isChosen = !session || session.argument === role;
const reports = reportFile ? openSync(reportFile, "a") : 3;
const report = (fields) => isChosen && writeSync(reports, `${JSON.stringify(fields)}\n`);
let isCounting = isWholeProcess && isChosen;
let steps = 0;

const isCommitting = () =>
  existsSync(witness) && readFileSync(witness, "utf8").trim().split("\n").at(-1).includes('"intent":');

function step(description) {
  if (!isCounting || (witness && !isCommitting()) || ++steps !== at) return;
  report({ step: description });
  if (!late) process.kill(session?.killsServer ? Number(process.env.SERVER_PID) : process.pid, "SIGKILL");
}

process.on("calls-begin", () => (isCounting = true));
process.on("calls-end", () => (isCounting = false));
process.on("exit", () => report({ steps }));

watchFileSteps(step);

// Connecting loads the driver. Its methods are read-only, so its class is replaced.
connect(":memory:").close();
const driver = Object.values(createRequire(import.meta.url).cache).find(({ exports }) => exports.DatabaseSync).exports;
driver.DatabaseSync = class extends driver.DatabaseSync {
  prepare(sql) {
    const statement = super.prepare(sql);
    const run = statement.run.bind(statement);
    const value = (...values) => {
      step(`before ${sql.trim().replace(/\s+/g, " ").slice(0, 50)}`);
      return run(...values);
    };
    return Object.defineProperty(statement, "run", { value });
  }
};

const { fetch } = globalThis;
globalThis.fetch = async (url, options) => {
  const route = new URL(url).pathname.split("/").at(-1);
  step(`before the request for ${route}`);
  const response = await fetch(url, options);
  step(`after the request for ${route}`);
  return response;
};
