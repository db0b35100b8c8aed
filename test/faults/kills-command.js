// npm run faults -- --seed N --kills 1000 [--round N]
import { spawnSync } from "node:child_process";
import { randomInt } from "node:crypto";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const options = { seed: { type: "string" }, kills: { type: "string" }, round: { type: "string" } };
const given = Object.entries(parseArgs({ options }).values);
const bad = given.find(([, value]) => !/^[1-9]\d*$/.test(value));
if (bad) {
  console.error(`--${bad[0]} must be a whole number above 0.`);
  process.exit(2);
}
const numbers = Object.fromEntries(given.map(([name, value]) => [name, Number(value)]));
const { seed = randomInt(1, 1e6), kills = 1000, round } = numbers;

console.log(`Seed ${seed}, ${round ? `round ${round} of ` : ""}${kills} kills.`);
const folder = mkdtempSync(join(tmpdir(), "kedge-faults-"));
const report = join(folder, "report.json");
const vitest = ["node_modules/vitest/vitest.mjs", "run", "--reporter=verbose", "test/faults/kills.test.js"];
const { status } = spawnSync(process.execPath, vitest, {
  cwd: fileURLToPath(new URL("../..", import.meta.url)),
  env: { ...process.env, KEDGE_FAULTS: JSON.stringify({ seed, kills, only: round, report }) },
  stdio: "inherit",
});

if (existsSync(report)) {
  const { tally, failures } = JSON.parse(readFileSync(report, "utf8"));
  const sum = (column) => Object.values(tally).reduce((total, counts) => total + counts[column], 0);
  const total = Object.fromEntries(Object.keys(tally.write).map((column) => [column, sum(column)]));
  console.table({ ...tally, total });
  console.log("inside: killed at the chosen step. late: a moment after it. missed: the operation ended first.");
  console.log("recovering: further kills, of a process that was recovering from one of those.");
  for (const { round, kill, operation, at, step, message } of failures) {
    console.log(`\nKill ${kill}, of ${operation} at step ${at ?? "none"} (${step ?? "not reached"}): ${message}`);
    console.log(`Again: npm run faults -- --seed ${seed} --kills ${kills} --round ${round}`);
  }
}
rmSync(folder, { recursive: true });
process.exitCode = status ?? 1;
