import { existsSync } from "node:fs";
import { join } from "node:path";
import { merkleRoot } from "../ledger/merkle.ts";
import { readHead } from "../ledger/published.ts";
import { listSegments, stampSegments } from "../ledger/segments.ts";
import { isReadOnlyFailure, KedgeError } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import { publicKeySchema } from "../model/proof-schemas.ts";
import { createRedactor } from "../model/redaction/redact.ts";
import { validate } from "../model/validate.ts";
import { type AuditOptions, auditLedger } from "../store/audit.ts";
import { faultError, inspectUnlocked } from "../store/inspect-ledger.ts";
import { StoreLock } from "../store/lock.ts";
import { Log } from "../store/log.ts";
import { checkManifest } from "../store/manifest.ts";
import { recover } from "../store/recover.ts";
import { Revisions } from "../store/revisions.ts";
import type { Site } from "../store/site.ts";
import { offerWatermark } from "../store/watermark.ts";
import { readWitness, type SeqRange, type Witness } from "../store/witness.ts";
import { locateSite, type StoreLocation, surroundingsOf } from "./locate.ts";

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

function check(site: Site, witness: Witness | undefined, options: AuditOptions): Verified {
  const segments = witness ? undefined : stampSegments(site.root);
  const { tip, heads, stalePeaks } = auditLedger(site, witness, options);
  if (segments) offerWatermark(site, { tip, segments });
  const unseen: SeqRange[] = witness && tip.seq > witness.tip.seq ? [[witness.tip.seq + 1, tip.seq]] : [];
  return {
    store: site.root,
    rows: tip.seq,
    head: readHead(site.root) ?? 0,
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

/** A commit that is under way, or that a crash interrupted, must not be reported as damage. */
async function checkAtRest(site: Site, key: string | undefined): Promise<Verified> {
  const lock = await StoreLock.take(site, LIMITS.lockWaitMs);
  const log = new Log(site.state, createRedactor());
  const revisions = new Revisions(site.root, log.info, LIMITS.lockWaitMs);
  try {
    const witness = readWitness(site.witness);
    if (witness?.intent) {
      checkManifest(site.root);
      await recover({ site, revisions }, witness, log.info, lock.renew);
    }
    return check(site, readWitness(site.witness), { key, visit: lock.renew });
  } finally {
    revisions.close();
    lock.release();
  }
}

/** Where nothing can be written, an unfinished commit is left alone, and with it HEAD and the peaks. */
function checkUnlocked(site: Site, before: Witness, key: string | undefined): Verified {
  const witness = inspectUnlocked(site, before);
  if (witness.fault) throw faultError(witness.fault);
  return check(site, witness, { key, isMidCommit: true });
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
  const here = surroundingsOf(options);
  const site = locateSite(here);
  const before = readWitness(site.witness);
  requireHead(site.root, here.named !== undefined);
  if (!before) return check(site, undefined, { key });
  // Rows that a writer adds during the walk would look foreign or torn, and a segment that it seals would look lost.
  const stateWith = (witness?: Witness): string => JSON.stringify([witness, listSegments(site.root)]);
  const atStart = stateWith(before);
  const isUndisturbed = (): boolean => stateWith(readWitness(site.witness)) === atStart;
  try {
    const verified = before.intent ? undefined : check(site, before, { key });
    if (verified && isUndisturbed()) return verified;
  } catch (error) {
    if (isUndisturbed()) throw error;
  }
  return checkAtRest(site, key).catch((error) =>
    isReadOnlyFailure(error) ? checkUnlocked(site, before, key) : Promise.reject(error),
  );
}
