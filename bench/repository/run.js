// usage: npm run bench:repository -- [--files 5000,50000] [--sessions 500,5000] [--memories 10000,100000] [--only PART]
// How Kedge's cost grows with the size of a repository and the age of its store. Exits 1 if a target is missed.
import { parseArgs } from "node:util";
import { printMachine, report } from "../support/report.js";
import { createWorkspace } from "../support/workspace.js";
import { storeAge } from "./age.js";
import { repositorySize } from "./size.js";

const list = (numbers) => ({ type: "string", default: numbers });
const options = {
  files: list("5000,50000"),
  sessions: list("500,5000"),
  memories: list("10000,100000"),
  only: { type: "string" },
};
const { values } = parseArgs({ options });
const numbers = (name) => (values[name].match(/\d+/g) ?? []).map(Number);

const PARTS = {
  size: (workspace) => repositorySize(workspace, numbers("files")),
  age: (workspace) => storeAge(workspace, { sessions: numbers("sessions"), memories: numbers("memories") }),
};
if (values.only && !(values.only in PARTS)) {
  console.error(`There is no part "${values.only}". Choose from: ${Object.keys(PARTS).join(", ")}.`);
  process.exit(2);
}

printMachine();
for (const name of values.only ? [values.only] : Object.keys(PARTS)) {
  const workspace = createWorkspace();
  try {
    report(await PARTS[name](workspace));
  } finally {
    workspace.remove();
  }
}
