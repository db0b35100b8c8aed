// A preload that sends SIGKILL to its own process at one change to the file system.
// KILL_AT is the number of the step, or the end of its description, such as "half current.binlog".
// With RECORD set to `{ from, to, ledger, every, needed }` it lives on, and at the chosen steps copies the folder
// as a kill would have left it.
import fs from "node:fs";
import { join } from "node:path";
import { watchFileSteps } from "./file-steps.js";

const record = process.env.RECORD && JSON.parse(process.env.RECORD);
const END = "the end";
let steps = 0;

function copyFolder(description) {
  const copy = join(record.to, String(steps));
  fs.cpSync(record.from, copy, { recursive: true });
  const ledger = fs.statSync(record.ledger, { bigint: true, throwIfNoEntry: false });
  fs.writeSync(2, `${JSON.stringify({ step: description, copy, ctimeNs: String(ledger?.ctimeNs) })}\n`);
}

function step(description) {
  steps++;
  if (record && ((steps - 1) % record.every === 0 || [record.needed, END].some((text) => description.includes(text))))
    copyFolder(description);
  if (String(steps) !== process.env.KILL_AT && !description.endsWith(` ${process.env.KILL_AT}`)) return;
  fs.writeSync(2, description);
  process.kill(process.pid, "SIGKILL");
}

watchFileSteps(step);
// Through a step, because copying would otherwise count as steps itself.
if (record?.every > 1) process.on("exit", () => fs.rmSync(join(record.to, END), { force: true }));
