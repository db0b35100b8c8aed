// `verifyStore`: walks a ledger from its first row and checks its chain and tree heads, even while others write to it.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { readHead } from "../../ledger/head.ts";
import { merkleRoot } from "../../ledger/merkle.ts";
import { listSegments, stampSegments } from "../../ledger/segments.ts";
import { isReadOnlyFailure, KedgeError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import { createRedactor } from "../../model/redaction/redact.ts";
import { publicKeySchema } from "../../model/schemas/proof.ts";
import { validate } from "../../model/schemas/validate.ts";
import { offerWatermark } from "../../store/brain/index.ts";
import { checkManifest, Log, type StorePaths } from "../../store/home/index.ts";
import {
  type AuditOptions,
  auditLedger,
  faultError,
  inspectUnlocked,
  Revisions,
  readWitness,
  recover,
  type SeqRange,
  StoreLock,
  type Witness,
} from "../../store/maintenance.ts";
import { environmentOf, locateStore, type StoreLocation } from "../locate.ts";

export interface Verified {
  store: string;
  rows: number;
  head: number;
  tip_chain: string | null;
  /** Whether this machine's record of the ledger was there to check it against. */
  witnessed: boolean;
  /** Rows that something other than Kedge appended, as [first, last]. */
  foreign_rows: SeqRange[];
  /** The Merkle root over all rows. */
  root_hash: string;
  /** Says that peaks.bin is behind the rows, if it is. */
  peaks_note: string | null;
  /** How many tree heads the store holds. Each one's root matches the rows. */
  tree_heads: number;
  /** How many of those had a signature to check: one by the given key, or else by this machine's. */
  signatures_checked: number;
}

export interface VerifyOptions extends StoreLocation {
  /** An Ed25519 public key, in hex, that must have signed every tree head. */
  key?: string | undefined;
}

function check(storePaths: StorePaths, witness: Witness | undefined, options: AuditOptions): Verified {
  const segments = witness ? undefined : stampSegments(storePaths.root);
  const { tip, heads, stalePeaks } = auditLedger(storePaths, witness, options);
  if (segments) offerWatermark(storePaths, { tip, segments });
  const unseen: SeqRange[] = witness && tip.seq > witness.tip.seq ? [[witness.tip.seq + 1, tip.seq]] : [];
  return {
    store: storePaths.root,
    rows: tip.seq,
    head: readHead(storePaths.root) ?? 0,
    tip_chain: tip.seq > 0 ? tip.chain : null,
    root_hash: merkleRoot(tip),
    peaks_note:
      stalePeaks === undefined ? null : `audit/mmr/peaks.bin stops at row ${stalePeaks}. The next append rebuilds it.`,
    witnessed: witness !== undefined,
    foreign_rows: [...(witness?.foreign ?? []), ...unseen],
    tree_heads: heads.all.length,
    signatures_checked: heads.signedBy(options.key ?? heads.ownKey).length,
  };
}

/** Checks under the lock, after recovery, so that a running or interrupted commit is not reported as damage. */
async function checkAtRest(storePaths: StorePaths, key: string | undefined): Promise<Verified> {
  const lock = await StoreLock.take(storePaths, LIMITS.lockWaitMs);
  const log = new Log(storePaths.state, createRedactor());
  const revisions = new Revisions(storePaths.root, log.info, LIMITS.lockWaitMs);
  try {
    const witness = readWitness(storePaths.witness);
    if (witness?.intent) {
      checkManifest(storePaths.root);
      await recover({ storePaths, revisions }, witness, log.info, lock.renew);
    }
    return check(storePaths, readWitness(storePaths.witness), { key, visit: lock.renew });
  } finally {
    revisions.close();
    lock.release();
  }
}

/** Where nothing can be written, an unfinished commit is left alone, and with it HEAD and the peaks. */
function checkUnlocked(storePaths: StorePaths, before: Witness, key: string | undefined): Verified {
  const witness = inspectUnlocked(storePaths, before);
  if (witness.fault) throw faultError(witness.fault);
  return check(storePaths, witness, { key, isMidCommit: true });
}

/** A named root with no HEAD is bad input, as in CyberOS's appender. The project's own store is damaged instead. */
function requireHead(root: string, isNamed: boolean): void {
  if (existsSync(join(root, "HEAD"))) return;
  if (listSegments(root).length === 0) {
    throw new KedgeError("STORE_ABSENT", `There is no store at ${root}: it has no HEAD.`, "Check the path.");
  }
  const remedy = "Restore HEAD from a backup. If the store is Kedge's and its rows are right, run `kedge accept`.";
  if (isNamed) throw new KedgeError("STORE_ABSENT", `The store at ${root} has a ledger, but no HEAD.`, remedy);
}

/** Walks the whole ledger of any BRAIN store, and refuses with the first bad row. A sound store is only read. */
export async function verifyStore(options: VerifyOptions = {}): Promise<Verified> {
  const { key } = validate(publicKeySchema, options);
  const here = environmentOf(options);
  const storePaths = locateStore(here);
  const before = readWitness(storePaths.witness);
  requireHead(storePaths.root, here.named !== undefined);
  if (!before) return check(storePaths, undefined, { key });
  // Rows that a writer adds during the walk would look foreign or torn, and a segment that it seals would look lost.
  const stateWith = (witness?: Witness): string => JSON.stringify([witness, listSegments(storePaths.root)]);
  const atStart = stateWith(before);
  const isUndisturbed = (): boolean => stateWith(readWitness(storePaths.witness)) === atStart;
  try {
    const verified = before.intent ? undefined : check(storePaths, before, { key });
    if (verified && isUndisturbed()) return verified;
  } catch (error) {
    if (isUndisturbed()) throw error;
  }
  return checkAtRest(storePaths, key).catch((error) =>
    isReadOnlyFailure(error) ? checkUnlocked(storePaths, before, key) : Promise.reject(error),
  );
}
