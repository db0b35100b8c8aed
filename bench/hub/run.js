// usage: npm run bench:hub [-- ingest|load]   Exits 1 if a target is missed, and throws if anything is lost.
import { startPostgres } from "../../test/support/postgres.js";
import { printMachine, report } from "../support/report.js";
import { createWorkspace } from "../support/workspace.js";
import { ingest } from "./ingest.js";
import { load } from "./load.js";

const SUITES = { ingest, load };

printMachine();
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SUITES)) {
  const [workspace, postgres] = [createWorkspace(), await startPostgres()];
  try {
    report(await SUITES[name](workspace, postgres));
  } finally {
    postgres.remove();
    workspace.remove();
  }
}
