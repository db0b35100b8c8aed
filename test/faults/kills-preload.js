// Counts a process's steps (file changes, SQL that writes, requests) and ends it with SIGKILL at the chosen one.
// A `late` kill is left to the parent, so it lands wherever the process has got to, even inside SQLite.
// Given the `witness` file, only the steps inside a commit count, so that the kill leaves something to recover.
import { readFileSync, writeSync } from "node:fs";
import { connect } from "../../dist/store/db/driver.js";
import { watchFileSteps } from "../store/file-steps.js";

const { at, late, witness, isWholeProcess } = JSON.parse(process.env.KILL);
const report = (fields) => writeSync(3, `${JSON.stringify(fields)}\n`);
let isCounting = isWholeProcess;
let steps = 0;

const isCommitting = () => readFileSync(witness, "utf8").trim().split("\n").at(-1).includes('"intent":');

function step(description) {
  if (!isCounting || (witness && !isCommitting()) || ++steps !== at) return;
  report({ step: description });
  if (!late) process.kill(process.pid, "SIGKILL");
}

process.on("calls-begin", () => (isCounting = true));
process.on("calls-end", () => (isCounting = false));
process.on("exit", () => report({ steps }));

watchFileSteps(step);

const statement = Object.getPrototypeOf(connect(":memory:").prepare("SELECT 1"));
const { run } = statement;
statement.run = function (...values) {
  step(`before ${this.sourceSQL.trim().replace(/\s+/g, " ").slice(0, 50)}`);
  return run.apply(this, values);
};

const { fetch } = globalThis;
globalThis.fetch = async (url, options) => {
  const route = new URL(url).pathname.split("/").at(-1);
  step(`before the request for ${route}`);
  const response = await fetch(url, options);
  step(`after the request for ${route}`);
  return response;
};
