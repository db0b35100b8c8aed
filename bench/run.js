// usage: npm run bench [-- SUITE...]   Every figure is a ratio within this run. Exits 1 if a target is missed.
import { cpus } from "node:os";
import { append } from "./append.js";
import { check } from "./check.js";
import { doctor } from "./doctor.js";
import { hooks } from "./hooks.js";
import { createWorkspace } from "./support/workspace.js";
import { verify } from "./verify.js";
import { writes } from "./writes.js";

const SUITES = { hooks, writes, append, verify, check, doctor };

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SUITES);
const unknown = names.find((name) => !(name in SUITES));
if (unknown) {
  console.error(`There is no suite "${unknown}". Choose from: ${Object.keys(SUITES).join(", ")}.`);
  process.exit(2);
}

console.log(`Node ${process.version} on ${process.platform}, ${cpus().length} × ${cpus()[0].model}`);
for (const name of names) {
  const workspace = createWorkspace();
  try {
    for (const { name: what, value, limit, unit, detail } of await SUITES[name](workspace)) {
      const figure = `${value.toFixed(value < 100 ? 2 : 0)}${unit}`;
      console.log(`${value <= limit ? "met   " : "MISSED"} ${what}: ${figure}, target ${limit}${unit} (${detail})`);
      if (value > limit) process.exitCode = 1;
    }
  } finally {
    workspace.remove();
  }
}
