import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { beforeAll, expect, test } from "vitest";
import { IS_SAMPLE, RUNS } from "../support/runs.js";
import { scratchDir } from "../support/sandbox.js";
import { SEED } from "./fuzz-support.js";

const here = (name) => fileURLToPath(new URL(name, import.meta.url));
/** In the checkout, so that it finds the packages. */
const CHILD = here("../../.cache/fuzz-child.mjs");
const HANG_MS = 100_000;

const WITHIN_A_LINE = [...' a[#*-(`.1/<\\:\t记"', "a ", "a: ", "- ", "a.", "[[", "a=", " #a"];
/** Each costs as much as ten of the others, so 100 runs take one of these, which the seed chooses. */
const LINES = ["\n", " \n", "---\n", "a\n"];
const chosenLines = Array.from({ length: Math.min(Math.floor(RUNS / 100), LINES.length) }, (_, n) =>
  LINES.at((SEED - 1 + n) % LINES.length),
);
const chosenStrings = IS_SAMPLE ? WITHIN_A_LINE.slice(-3) : WITHIN_A_LINE;
const ROUNDS = [
  { name: `each of ${chosenStrings.length} short strings`, units: chosenStrings },
  ...chosenLines.map((line) => ({ name: JSON.stringify(line), units: [line] })),
];

beforeAll(() => {
  const options = { bundle: true, platform: "node", format: "esm", packages: "external", external: ["*/sdks.js"] };
  buildSync({ ...options, entryPoints: [here("fuzz-child.js")], outfile: CHILD });
});

test.for(ROUNDS)(
  "every reader gets through a run of $name, as long as it accepts",
  { timeout: 2 * HANG_MS },
  ({ units }) => {
    const dir = scratchDir();
    const { status, stdout, stderr } = spawnSync(process.execPath, [CHILD, JSON.stringify([dir, units])], {
      env: { HOME: dir },
      encoding: "utf8",
      timeout: HANG_MS,
      killSignal: "SIGKILL",
    });
    expect({ status, stderr, last: stdout.trim().split("\n").at(-1) }).toEqual({ status: 0, stderr: "", last: "done" });
  },
);
