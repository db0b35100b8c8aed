import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { beforeAll, expect, test } from "vitest";
import { scratchDir } from "../support/sandbox.js";
import { RUNS, SEED } from "./fuzz-support.js";

const here = (name) => fileURLToPath(new URL(name, import.meta.url));
/** In the checkout, so that it finds the packages. */
const CHILD = here("../../.cache/fuzz-child.mjs");
const HANG_MS = 100_000;

const UNITS = [...' a[#*-(`.1/<\\:\t记"\n', "a ", "a: ", "- ", "a.", "[[", "a=", " #a", "a\n", " \n", "---\n"];
const PER_ROUND = 2;
/** The seed chooses where in the list to start, and 1,400 runs go through all of it. */
const ROUNDS = Array.from({ length: Math.min(Math.ceil(RUNS / 100), UNITS.length / PER_ROUND) }, (_, round) =>
  Array.from({ length: PER_ROUND }, (_, n) => UNITS.at(((SEED - 1 + round) * PER_ROUND + n) % UNITS.length)),
);

beforeAll(() => {
  const options = { bundle: true, platform: "node", format: "esm", packages: "external", external: ["*/sdks.js"] };
  buildSync({ ...options, entryPoints: [here("fuzz-child.js")], outfile: CHILD });
});

test.for(ROUNDS)(
  "every reader gets through a run of %j, and of %j, as long as it accepts",
  { timeout: 2 * HANG_MS },
  (units) => {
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
