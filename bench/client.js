// usage: npm run bench:client -- OLD/dist/kedge.cjs [--size 10000]
// The time that Kedge adds to a real Claude Code session of 200 tool calls, against what another build of it adds.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { createCorpus } from "./support/corpus.js";
import { ratio, takeTurns } from "./support/measure.js";
import { printMachine, report } from "./support/report.js";
import { createWorkspace, KEDGE } from "./support/workspace.js";

const CALLS = 200;
const FILES = 20;
const ROUNDS = 5;

const nearby = (path) => fileURLToPath(new URL(path, import.meta.url));
const options = { size: { type: "string", default: "10000" } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
if (positionals.length !== 1) {
  console.error("Name the dist/kedge.cjs of the build to compare with.");
  process.exit(2);
}

const steps = Array.from({ length: CALLS }, (_, n) =>
  n % 2 ? { shell: `echo ${n}` } : { read: `module${(n / 2) % FILES}.js` },
);

/** Sets up a home and a project, with this Kedge or none, and gives what runs one session there. */
function sessionIn(workspace, hasKedge) {
  const cwd = workspace.project("shop", { init: false });
  const notes = Array.from({ length: FILES }, (_, n) => {
    writeFileSync(join(cwd, `module${n}.js`), `export function step${n}(cents) {\n  return cents + ${n};\n}\n`);
    return { body: `Module ${n} is shared with the kiosk build.`, anchors: [`module${n}.js#step${n}`] };
  });
  workspace.git(cwd, "add", ".");
  workspace.git(cwd, "commit", "-qm", "Add the modules");
  if (hasKedge) {
    workspace.kedge(["init", "--host", "claude"], { cwd });
    const memories = [...createCorpus(1).memories(Number(values.size)), ...notes];
    workspace.kedge(["import", workspace.jsonLines("memories.jsonl", memories)], { cwd });
    workspace.kedge(["refresh"], { cwd });
  }
  const script = join(workspace.root, "script.json");
  writeFileSync(script, JSON.stringify({ turns: [{ prompt: "Look at each module.", steps }] }));
  return () => {
    const out = mkdtempSync(join(workspace.root, "out-"));
    const bin = nearby("../test/clients/node_modules/.bin/claude");
    const flags = Object.entries({ bin, repo: cwd, home: workspace.root, script, out, timeout: 600 });
    execFileSync(process.execPath, [
      nearby("../test/rig/run-claude.js"),
      ...flags.map((pair) => `--${pair.join("=")}`),
    ]);
    const last = readFileSync(join(out, "requests", readdirSync(join(out, "requests")).sort().at(-1)), "utf8");
    if (last.includes("kiosk build") !== hasKedge) throw new Error("The hooks did not inject what they should.");
    rmSync(out, { recursive: true });
  };
}

printMachine();
const workspaces = [createWorkspace(), createWorkspace(resolve(positionals[0])), createWorkspace(KEDGE)];
try {
  const [none, other, own] = workspaces.map((workspace, index) => sessionIn(workspace, index > 0));
  const ms = await takeTurns({ none, other, own }, ROUNDS);
  report([
    ratio("A session with the other build, against none", ms.other, ms.none),
    ratio("Time added, against the other build", ms.own - ms.none, ms.other - ms.none, 0.1),
  ]);
} finally {
  for (const workspace of workspaces) workspace.remove();
}
