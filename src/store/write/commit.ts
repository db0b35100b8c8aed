import { appendFrames } from "../../ledger/append.ts";
import { publishStaged, stageTip } from "../../ledger/head.ts";
import { NS_PER_MS, toMs, toNs } from "../../ledger/nanoseconds.ts";
import { sealRows } from "../../ledger/seal.ts";
import { CURRENT_SEGMENT, currentSize } from "../../ledger/segments.ts";
import { isCorruptDatabase } from "../../model/errors.ts";
import { sha256Hex } from "../../platform/hash.ts";
import { syncFiles } from "../../platform/sync-files.ts";
import { extendSamples } from "../audit/chain-samples.ts";
import { recordCommit } from "../db/replay.ts";
import { applyToQuarantine } from "../quarantine/quarantine-folder.ts";
import type { EngineParts } from "./engine-parts.ts";
import { materialise } from "./materialise.ts";
import type { Plan } from "./plan.ts";
import { readStoreFile, setAside } from "./store-files.ts";
import { extendWitness, type Witness, witnessAt, writeWitness } from "./witness.ts";
import { writeUnfinished } from "./write-errors.ts";

/** The clock's milliseconds, with the monotonic clock's nanoseconds so that no two commits share a time. */
const nowNs = (): bigint => toNs(Date.now()) + (process.hrtime.bigint() % NS_PER_MS);

/**
 * Writes a plan's rows and files. Only `brain/append.ts`, and the repair of another tool's store, add rows without it.
 * The caller holds the lock, and `witness` is settled. Whatever a crash leaves between the first write of the witness
 * and the second, recovery can tell from tampering.
 */
export async function commit(
  { storePaths, catalog, revisions, keys }: EngineParts,
  witness: Witness,
  plan: Plan,
): Promise<void> {
  const { root } = storePaths;
  const rows = plan.steps.map(({ row }) => row);
  const tsNs = nowNs();
  const { bytes, tip, rows: sealed } = sealRows(witness.tip, rows, tsNs);
  const firstSeq = witness.tip.seq + 1;
  const offset = currentSize(witness.segments);
  const contents = plan.steps.flatMap(({ row, content }, index) =>
    content ? [{ hash: row.content_sha256, seq: firstSeq + index, content }] : [],
  );
  // Where the revisions have been lost, the file that is about to be moved or replaced is the last copy.
  for (const { op, path, content_sha256, extra } of rows) {
    const hash = op === "move" ? content_sha256 : extra.before_sha256;
    if (typeof hash !== "string" || plan.unkept.has(hash) || revisions.read(hash)) continue;
    const content = readStoreFile(root, path);
    if (content instanceof Buffer && sha256Hex(content) === hash) contents.push({ hash, seq: firstSeq, content });
  }

  keys.save();
  for (const [path, redacted] of plan.displaced) setAside(root, path, redacted);
  const intent = { firstSeq, lastSeq: tip.seq, chain: tip.chain, tsNs: String(tsNs), offset, length: bytes.length };
  extendWitness(storePaths.witness, { ...witness, intent: { ...intent, quarantine: plan.quarantine } });
  revisions.save(contents);
  appendFrames(root, bytes);

  // The batch is committed. If the rest fails, the next open finishes it.
  try {
    const closed = { ...witnessAt(root, tip, witness), trail: extendSamples(witness.trail, sealed) };
    const byHash = new Map(contents.map(({ hash, content }) => [hash, content]));
    applyToQuarantine(root, plan.quarantine);
    const written = materialise(root, rows, (hash) => byHash.get(hash) ?? revisions.read(hash));
    const durable = syncFiles([...written, ...stageTip(root, tip)]);
    const atMs = toMs(tsNs);
    const placed = plan.steps.map((step, index) => ({
      ...step,
      seq: firstSeq + index,
      segment: CURRENT_SEGMENT,
      offset: offset + (sealed[index]?.offset ?? 0),
      atMs,
    }));
    try {
      recordCommit(catalog, placed, { tip, position: { segment: CURRENT_SEGMENT, offset: offset + bytes.length } });
    } catch (error) {
      if (!isCorruptDatabase(error)) throw error;
      catalog.discard();
    } finally {
      await durable;
    }
    publishStaged(root);
    // The witness is rewritten after a capture, so that no earlier line keeps the captured files' names.
    (plan.quarantine.detach.length > 0 ? writeWitness : extendWitness)(storePaths.witness, closed);
  } catch (cause) {
    throw writeUnfinished("The change is on the ledger, but could not be finished.", cause);
  }
}
