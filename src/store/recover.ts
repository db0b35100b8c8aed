import { fsyncSync } from "node:fs";
import { truncateCurrent } from "../ledger/append.ts";
import { withFile } from "../ledger/durable.ts";
import { publishTip } from "../ledger/published.ts";
import { auditPath, CURRENT_SEGMENT } from "../ledger/segments.ts";
import { finishArrival } from "./arrival.ts";
import { inspectLedger } from "./inspect-ledger.ts";
import { materialise } from "./materialise.ts";
import type { StoreParts } from "./parts.ts";
import { applyToQuarantine } from "./quarantine-folder.ts";
import { syncFiles } from "./sync-files.ts";
import { type Witness, witnessAt, writeWitness } from "./witness.ts";

/**
 * Walks a ledger that has changed since the witness saw it, finishes or drops a commit that a crash interrupted,
 * and records what it found. The caller holds the lock. It can itself be interrupted at any point.
 */
export async function recover(
  { site, revisions }: Pick<StoreParts, "site" | "revisions">,
  saved: Witness,
  log: (message: string) => void,
  tick: () => void,
): Promise<Witness> {
  const { root } = site;
  const before = saved.intent?.arrival ? finishArrival(root, saved.intent.arrival) : saved;
  const findings = inspectLedger(root, before, tick);
  const { unfinished } = findings;
  let { witness } = findings;

  if (unfinished?.kind === "whole") {
    // The writer may have died before its sync, and a witness ahead of the disk would look like a rollback.
    withFile(auditPath(root, CURRENT_SEGMENT), "r+", fsyncSync);
    if (before.intent?.quarantine) applyToQuarantine(root, before.intent.quarantine);
    await syncFiles(materialise(root, unfinished.rows, (hash) => revisions.read(hash)));
    publishTip(root, witness.tip);
    log(`recovery: finished the interrupted commit of rows ${before.intent?.firstSeq} to ${before.intent?.lastSeq}`);
  } else if (before.intent && !witness.fault) {
    if (unfinished?.kind === "partial" && witness.segments.some(({ name }) => name === CURRENT_SEGMENT)) {
      truncateCurrent(root, unfinished.offset);
      witness = witnessAt(root, witness.tip, witness);
    }
    revisions.dropFrom(before.intent.firstSeq);
    log(`recovery: dropped the unacknowledged commit at row ${before.intent.firstSeq}`);
  }
  if (witness.foreign.length > before.foreign.length) {
    log(`Rows ${witness.foreign.at(-1)?.join(" to ")} were appended by something other than Kedge.`);
  }
  writeWitness(site.witness, witness);
  return witness;
}
