// Plays a running Claude Code: counts up in a JSON file, under its lock, until stdin ends. Prints how many writes were lost.
import { mkdirSync, readFileSync, renameSync, rmdirSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const [file] = process.argv.slice(2);
let [written, lost] = [0, 0];
process.stdin.resume();

for (; !process.stdin.readableEnded; await sleep(5)) {
  try {
    mkdirSync(`${file}.lock`);
  } catch {
    continue;
  }
  const state = JSON.parse(readFileSync(file, "utf8"));
  if (state.count !== written) lost++;
  await sleep(2);
  writeFileSync(`${file}.new`, JSON.stringify({ ...state, count: ++written }, null, 2));
  renameSync(`${file}.new`, file);
  rmdirSync(`${file}.lock`);
  if (written === 1) console.log("running");
}
console.log(`lost ${lost}`);
