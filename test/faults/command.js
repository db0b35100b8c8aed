// npm run faults -- [--seed N] [--runs N] [--kills N] [--only PART]... [--round N]
import { spawnSync } from "node:child_process";
import { randomInt } from "node:crypto";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const HERE = new URL(".", import.meta.url);
const PARTS = readdirSync(HERE).flatMap((name) => /^(.+)\.test\.js$/.exec(name)?.[1] ?? []);
/** The least that each number may be. */
const LEAST = { seed: 1, runs: 1, kills: 0, round: 1 };

function refuse(message) {
  console.error(message);
  process.exit(2);
}

function wholeNumber([name, text]) {
  if (!/^\d+$/.test(text) || Number(text) < LEAST[name])
    refuse(`--${name} must be a whole number, ${LEAST[name]} or more.`);
  return [name, Number(text)];
}

const options = Object.fromEntries(Object.keys(LEAST).map((name) => [name, { type: "string" }]));
const { only, ...given } = parseArgs({ options: { ...options, only: { type: "string", multiple: true } } }).values;
const numbers = Object.fromEntries(Object.entries(given).map(wholeNumber));
const { KEDGE_FUZZ_SEED, KEDGE_FUZZ_RUNS } = process.env;
const { seed = KEDGE_FUZZ_SEED ?? randomInt(1, 1e6), runs = KEDGE_FUZZ_RUNS ?? 1400, kills = 1000, round } = numbers;
if (only?.some((part) => !PARTS.includes(part))) refuse(`--only must be one of ${PARTS.join(", ")}.`);
const parts = (round ? ["kills"] : (only ?? PARTS)).filter((part) => part !== "kills" || kills > 0);
if (parts.length === 0) refuse("With --kills 0, that leaves nothing to run.");

const sizes = [
  parts.some((part) => part !== "kills") && `${runs} runs`,
  parts.includes("kills") && `${round ? `round ${round} of ` : ""}${kills} kills`,
];
console.log(`Seed ${seed}, ${sizes.filter(Boolean).join(", ")}.`);
const folder = mkdtempSync(join(tmpdir(), "kedge-faults-"));
const report = join(folder, "report.json");
const files = parts.map((part) => `test/faults/${part}.test.js`);
const vitest = ["node_modules/vitest/vitest.mjs", "run", "--reporter=verbose", ...files];
const { status } = spawnSync(process.execPath, vitest, {
  cwd: fileURLToPath(new URL("../..", HERE)),
  env: {
    ...process.env,
    KEDGE_FUZZ_SEED: seed,
    KEDGE_FUZZ_RUNS: runs,
    KEDGE_KILLS: JSON.stringify({ kills, only: round, report }),
  },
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
if (status !== 0 && sizes[0])
  console.log(`\nOne part again: npm run faults -- --seed ${seed} --runs ${runs} --only PART`);
rmSync(folder, { recursive: true });
process.exitCode = status ?? 1;
