import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { ratio, takeTurns } from "./support/measure.js";
import { typescriptModule } from "./support/typescript-module.js";

const PARSE_FILES = fileURLToPath(new URL("support/parse-files.js", import.meta.url));
const FILES = 1000;
const CHANGED = 50;
const ROUNDS = 9;

function write(cwd, modules) {
  for (const { path, source } of modules) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), source);
  }
}

/** A quick check counts only if it judged every memory and noticed the change. */
function requireVerdicts({ verdicts }, memories, changed) {
  const judged = verdicts.filter(({ freshness }) => freshness !== "unanchored" && freshness !== "unknown");
  if (judged.length !== memories.length) throw new Error(`Only ${judged.length} of ${memories.length} were judged.`);
  const stale = new Set(judged.filter(({ freshness }) => freshness === "stale").map(({ key }) => key.split(":")[0]));
  if (stale.size !== changed.length || !changed.every(({ path }) => stale.has(path)))
    throw new Error(`The ${stale.size} files with stale memories are not the ${changed.length} that changed.`);
}

export async function check(workspace) {
  const cwd = workspace.project("check");
  const modules = Array.from({ length: FILES }, (_, index) => typescriptModule(index));
  write(cwd, modules);
  workspace.git(cwd, "add", "--all");
  workspace.git(cwd, "commit", "-qm", "Add the modules");
  const memories = modules.flatMap(({ path, facts }) => facts.map((body, n) => ({ key: `${path}:${n}`, body })));
  workspace.kedge(["import", workspace.jsonLines("facts.jsonl", memories)], { cwd });

  let changed;
  let output;
  const ms = await takeTurns(
    {
      // Other files and new content each round, so that no check has seen its change before.
      change(round) {
        workspace.git(cwd, "checkout", "-q", ".");
        changed = Array.from({ length: CHANGED }, (_, n) => typescriptModule((n * FILES) / CHANGED + round, round + 1));
        write(cwd, changed);
      },
      check() {
        output = workspace.kedge(["check", "--json"], { cwd });
      },
      verify: () => requireVerdicts(JSON.parse(output), memories, changed),
      status: () => workspace.git(cwd, "status", "--porcelain"),
      startAndParse: () => workspace.node([PARSE_FILES, ...changed.map(({ path }) => path)], { cwd }),
    },
    ROUNDS,
  );
  const name = "Check of 10,000 memories after a 50-file change, against Node's start, parsing those and git status";
  return [ratio(name, ms.check, ms.startAndParse + ms.status, 3)];
}
