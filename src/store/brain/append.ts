// `kedge append`: adds one workflow row to any BRAIN store, whether or not Kedge made it.
import { accessSync, constants, existsSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { appendFrames, truncateCurrent } from "../../ledger/append.ts";
import { publishHead, publishPeaks } from "../../ledger/head.ts";
import { writeLease } from "../../ledger/lease.ts";
import type { RowDraft } from "../../ledger/row.ts";
import { sealRows } from "../../ledger/seal.ts";
import { auditPath, CURRENT_SEGMENT, currentSize, sameSegments, stampSegments } from "../../ledger/segments.ts";
import { EMPTY_TIP, type Tip } from "../../ledger/tip.ts";
import { KedgeError, systemCode, toKedgeError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import { createRedactor } from "../../model/redaction/redact.ts";
import { PRIVATE_FOLDER, syncDirectory } from "../../platform/durable.ts";
import { removeFile } from "../../platform/os/held-files.ts";
import { extendSamples } from "../audit/chain-samples.ts";
import { Revisions } from "../db/revisions.ts";
import { Log } from "../home/log.ts";
import type { StorePaths } from "../home/store-paths.ts";
import { leaseRefusal, StoreLock } from "../write/lock.ts";
import { ledgerLinks, refuseLinks } from "../write/path-checks.ts";
import { recover } from "../write/recover.ts";
import { readWitness, writeWitness } from "../write/witness.ts";
import { writeUnfinished } from "../write/write-errors.ts";
import { type Base, findBase } from "./append-base.ts";
import { writeWatermark } from "./watermark.ts";

const FIRST_FOLDERS = "memories meta company module member client project persona conflicts exports index audit";

interface Appending {
  base: Base;
  /** The tip with the new row. */
  tip: Tip;
  /** Why peaks.bin could not be written, although the row is stored. */
  peaksFailure?: KedgeError;
}

/** Whether the folder takes new files, or could be made. */
function takesFiles(folder: string): boolean {
  if (!existsSync(folder)) return takesFiles(dirname(folder));
  try {
    accessSync(folder, constants.W_OK);
    return statSync(folder).isDirectory();
  } catch (error) {
    if (systemCode(error)) return false;
    throw error;
  }
}

/** The checks that need no look at the ledger, and so run before a lock is taken or a folder made. */
function checkRequest(storePaths: StorePaths, row: RowDraft, tsNs: bigint): void {
  sealRows(EMPTY_TIP, [row], tsNs);
  const inHome = readWitness(storePaths.witness) ? [storePaths.state, dirname(storePaths.witness)] : [];
  const closed = [storePaths.root, auditPath(storePaths.root), ...inHome].find((folder) => !takesFiles(folder));
  if (closed) {
    throw new KedgeError(
      "READ_ONLY",
      `${closed} is not a folder that Kedge can write in.`,
      "Check the path and its permissions.",
    );
  }
  refuseLinks(storePaths.root, ledgerLinks(storePaths.root));
  for (const file of [join(storePaths.root, ".lock"), auditPath(storePaths.root, CURRENT_SEGMENT)].filter(existsSync)) {
    accessSync(file, constants.W_OK);
  }
}

/** Runs every refusal of `appendRow`, and gives what it would write. It takes no lock and writes nothing anywhere. */
export function planAppend(storePaths: StorePaths, row: RowDraft, tsNs: bigint): Appending {
  checkRequest(storePaths, row, tsNs);
  const refusal = leaseRefusal(storePaths.root);
  if (refusal) throw refusal;
  const base = findBase(storePaths);
  return { base, tip: sealRows(base.tip, [row], tsNs).tip };
}

async function finishInterruptedCommit(storePaths: StorePaths, lock: StoreLock): Promise<void> {
  const witness = readWitness(storePaths.witness);
  if (!witness?.intent) return;
  const log = new Log(storePaths.state, createRedactor());
  const revisions = new Revisions(storePaths.root, log.info, LIMITS.lockWaitMs);
  await recover({ storePaths, revisions }, witness, log.info, lock.renew).finally(() => revisions.close());
}

function bootstrap(root: string, lock: StoreLock): void {
  mkdirSync(root, PRIVATE_FOLDER);
  // The lock leases only a store that has a HEAD, and another tool may be about to make this one too.
  writeLease(root);
  for (const folder of FIRST_FOLDERS.split(" ")) mkdirSync(join(root, folder), PRIVATE_FOLDER);
  publishHead(root, 0);
  syncDirectory(dirname(root));
  lock.renew();
}

/** Clears up after writers that died. */
function tidy(root: string, { head, tip, tornAt }: Base): void {
  const sweep = (folder: string, prefix: string): void => {
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      if (entry.name.startsWith(prefix) && !entry.isDirectory()) removeFile(join(folder, entry.name));
    }
  };
  mkdirSync(auditPath(root), PRIVATE_FOLDER);
  sweep(root, "HEAD.tmp");
  sweep(auditPath(root), `${CURRENT_SEGMENT}.tmp.`);
  if (tornAt !== undefined) truncateCurrent(root, tornAt);
  // HEAD catches up before the new row is written, or another crash would leave it two behind.
  if (head !== undefined && head < tip.seq) publishHead(root, tip.seq);
}

/** Returns a failure instead of throwing it: the row is valid without the peaks, and the next append rewrites them. */
function tryPublishPeaks(root: string, tip: Tip): Pick<Appending, "peaksFailure"> {
  try {
    publishPeaks(root, tip);
    return {};
  } catch (error) {
    return { peaksFailure: toKedgeError(error) };
  }
}

/** As in any commit, the row is announced outside the store first, so that a crash is not taken for tampering. */
function writeRow(storePaths: StorePaths, base: Base, row: RowDraft, tsNs: bigint, hasHome: boolean): Appending {
  const { root } = storePaths;
  const { witness } = base;
  const { bytes, tip } = sealRows(base.tip, [row], tsNs);
  const before = stampSegments(root);
  if (witness) {
    const place = { offset: currentSize(before), length: bytes.length };
    const intent = { firstSeq: tip.seq, lastSeq: tip.seq, chain: tip.chain, tsNs: String(tsNs), ...place };
    writeWitness(storePaths.witness, { ...witness, intent });
  } else if (hasHome) writeWatermark(storePaths, { tip: base.tip, segments: before, writing: bytes.length });
  appendFrames(root, bytes);

  try {
    const segments = stampSegments(root);
    publishHead(root, tip.seq);
    const peaks = tryPublishPeaks(root, tip);
    if (witness)
      writeWitness(storePaths.witness, { ...witness, tip, segments, trail: extendSamples(witness.trail, [tip]) });
    else if (hasHome) writeWatermark(storePaths, { tip, segments });
    return { base, tip, ...peaks };
  } catch (cause) {
    const what = `Row ${tip.seq} is on the ledger, but the append could not be finished.`;
    throw writeUnfinished(what, cause, "The next append finishes it.");
  }
}

/**
 * Adds a row that changes no file to any BRAIN store, and makes the store if there is none. It goes around `StoreEngine`
 * because it needs no manifest, witness or index, and nothing but a bad ledger may stop it.
 */
export async function appendRow(storePaths: StorePaths, row: RowDraft, tsNs: bigint): Promise<Appending> {
  const { root } = storePaths;
  checkRequest(storePaths, row, tsNs);
  // A sandboxed shell may write to the store and not to our home. The lease alone then keeps other writers out.
  const hasHome = takesFiles(storePaths.state);
  const lock = await StoreLock.take(hasHome ? storePaths : { root }, LIMITS.lockWaitMs);
  try {
    await finishInterruptedCommit(storePaths, lock);
    const base = findBase(storePaths, lock.renew);
    // CyberOS's Python writer ignores the lease.
    if (!sameSegments(base.segments, stampSegments(root))) {
      throw new KedgeError("LOCKED", "Another writer changed the ledger while it was checked.", "Try again.");
    }
    if (base.head === undefined) bootstrap(root, lock);
    tidy(root, base);
    return writeRow(storePaths, base, row, tsNs, hasHome);
  } finally {
    lock.release();
  }
}
