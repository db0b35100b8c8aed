import { renameSync, rmSync } from "node:fs";
import { stampSegments } from "../../src/ledger/segments.ts";
import { readWitness, writeWitness } from "../../src/store/witness.ts";
import { scratchDir } from "../support/sandbox.js";
import { runClient } from "./support.js";

/** Makes `calls` once, then puts the site back as a kill at each step would have left it, and gives that step. */
export async function* crashes(site, calls) {
  const { step: lines } = await runClient(site, calls, {
    record: { from: site.dir, to: scratchDir(), ledger: site.ledger },
  });
  for (const { step, copy, ctimeNs } of lines
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))) {
    rmSync(site.dir, { recursive: true });
    renameSync(copy, site.dir);
    // The copy has another ctime, which would bring on a walk that the real crash does not.
    const witness = readWitness(site.witness);
    if (witness?.segments[0]?.ctimeNs === ctimeNs)
      writeWitness(site.witness, { ...witness, segments: stampSegments(site.root) });
    yield step;
  }
}
