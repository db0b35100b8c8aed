// usage: npm run bench:history -- [CLONES] [--commits 50000]
// What it costs to index a history: a generated one, and each repository in the folder CLONES. Exits 1 if a target is missed.
import { spawnSync } from "node:child_process";
import { readdirSync, rmSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { LIMITS } from "../../dist/model/limits.js";
import { megabytes, ratio, takeTurns } from "../support/measure.js";
import { printMachine, report } from "../support/report.js";
import { createWorkspace } from "../support/workspace.js";
import { generateHistory } from "./generate.js";

const ROUNDS = 3;
const options = { commits: { type: "string", default: String(LIMITS.historyCommits) } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });

/** A refresh with every other step done, so that the index's removal leaves it only the commits to read. */
async function measure(workspace, name, cwd) {
  const { store } = JSON.parse(workspace.kedge(["--json", "init", "--host", "none"], { cwd }));
  const file = join(store, "index/.cache/commits.sqlite");
  const refresh = () => workspace.kedge(["refresh"], { cwd });
  refresh();
  const { read, indexed } = JSON.parse(workspace.kedge(["--json", "status"], { cwd })).commits;
  const log = ["log", "--name-status", "--no-merges", `--max-count=${read}`];
  const ms = await takeTurns(
    {
      log: () => spawnSync("git", log, { cwd, env: workspace.env, stdio: "ignore" }),
      build() {
        rmSync(file);
        refresh();
      },
      idle: refresh,
    },
    ROUNDS,
  );
  rmSync(file);
  const memory = workspace.kedgeMemory(["refresh"], { cwd });
  // In a short history, git's own time is too small to measure against.
  const limit = read === LIMITS.historyCommits ? 3 : undefined;
  report([
    {
      name: `${name}, index`,
      value: statSync(file).size / 2 ** 20,
      unit: " MB",
      detail: `${indexed} of ${read} commits`,
    },
    ratio(`${name}, indexing against git log --name-status`, ms.build - ms.idle, ms.log, limit),
    megabytes(`${name}, memory`, memory, 300),
  ]);
}

async function inWorkspace(name, make) {
  const workspace = createWorkspace();
  try {
    await measure(workspace, name, make(workspace));
  } finally {
    workspace.remove();
  }
}

printMachine();
if (Number(values.commits) > 0)
  await inWorkspace("generated", (workspace) => generateHistory(workspace, Number(values.commits)));
for (const folder of positionals) {
  for (const name of readdirSync(folder)) {
    await inWorkspace(name, (workspace) => {
      // `init` writes into the repository's .git, so it gets a clone of its own.
      workspace.git(workspace.root, "clone", "-q", "--shared", "--no-checkout", resolve(folder, name), "clone");
      return join(workspace.root, "clone");
    });
  }
}
