import { renameSync, rmSync } from "node:fs";
import { stampSegments } from "../../src/ledger/segments.ts";
import { readWitness, writeWitness } from "../../src/store/write/witness.ts";
import { IS_SAMPLE } from "../support/runs.js";
import { scratchDir } from "../support/sandbox.js";
import { runClient } from "./support.js";

/**
 * Makes `calls` once, then puts the store back as a kill at each step would have left it, and gives that step.
 * A sample has every thirteenth step, those whose description holds `needed`, and the state at the end.
 */
export async function* crashes(storePaths, calls, needed = "fsyncSync current.binlog") {
  const { step: lines } = await runClient(storePaths, calls, {
    record: { from: storePaths.dir, to: scratchDir(), ledger: storePaths.ledger, every: IS_SAMPLE ? 13 : 1, needed },
  });
  for (const { step, copy, ctimeNs } of lines
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))) {
    rmSync(storePaths.dir, { recursive: true });
    renameSync(copy, storePaths.dir);
    // The copy has another ctime, which would bring on a walk that the real crash does not.
    const witness = readWitness(storePaths.witness);
    if (witness?.segments[0]?.ctimeNs === ctimeNs)
      writeWitness(storePaths.witness, { ...witness, segments: stampSegments(storePaths.root) });
    yield step;
  }
}
