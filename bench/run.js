// usage: npm run bench [-- SUITE...]   Every figure is a ratio within this run. Exits 1 if a target is missed.
import { append } from "./append.js";
import { check } from "./check.js";
import { doctor, scan } from "./files.js";
import { hooks } from "./hooks.js";
import { printMachine, report } from "./support/report.js";
import { createWorkspace } from "./support/workspace.js";
import { transfer } from "./transfer.js";
import { verify } from "./verify.js";
import { writes } from "./writes.js";

const SUITES = { hooks, writes, append, verify, check, doctor, scan, transfer };

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SUITES);
const unknown = names.find((name) => !(name in SUITES));
if (unknown) {
  console.error(`There is no suite "${unknown}". Choose from: ${Object.keys(SUITES).join(", ")}.`);
  process.exit(2);
}

printMachine();
for (const name of names) {
  const workspace = createWorkspace();
  try {
    report(await SUITES[name](workspace));
  } finally {
    workspace.remove();
  }
}
