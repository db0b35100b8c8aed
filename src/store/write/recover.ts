import { fsyncSync } from "node:fs";
import { truncateCurrent } from "../../ledger/append.ts";
import { publishTip } from "../../ledger/head.ts";
import { auditPath, CURRENT_SEGMENT } from "../../ledger/segments.ts";
import { withFile } from "../../platform/durable.ts";
import { syncFiles } from "../../platform/sync-files.ts";
import { inspectLedger } from "../audit/inspect-ledger.ts";
import { applyToQuarantine } from "../quarantine/quarantine-folder.ts";
import type { EngineParts } from "./engine-parts.ts";
import { finishInstall } from "./install-ledger.ts";
import { materialise } from "./materialise.ts";
import { type Witness, witnessAt, writeWitness } from "./witness.ts";

/**
 * Walks a ledger that has changed since the witness saw it, finishes or drops a commit that a crash interrupted,
 * and records what it found. The caller holds the lock. It can itself be interrupted at any point.
 */
export async function recover(
  { storePaths, revisions }: Pick<EngineParts, "storePaths" | "revisions">,
  saved: Witness,
  log: (message: string) => void,
  tick: () => void,
): Promise<Witness> {
  const { root } = storePaths;
  // The incoming revisions replace this file, which Windows refuses while it is open.
  if (saved.intent?.arrival) revisions.close();
  const before = saved.intent?.arrival ? finishInstall(root, saved.intent.arrival) : saved;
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
  writeWitness(storePaths.witness, witness);
  return witness;
}
