import { existsSync } from "node:fs";
import { join } from "node:path";
import { readHead } from "../ledger/published.ts";
import { stampSegments } from "../ledger/segments.ts";
import { EMPTY_TIP } from "../ledger/tip.ts";
import { verifyLedger } from "../ledger/verify.ts";
import { isReadOnlyFailure, KedgeError } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import { createRedactor } from "../model/redaction/redact.ts";
import { divergence, faultError, inspectUnlocked } from "../store/inspect-ledger.ts";
import { StoreLock } from "../store/lock.ts";
import { Log } from "../store/log.ts";
import { checkManifest } from "../store/manifest.ts";
import { recover } from "../store/recover.ts";
import { Revisions } from "../store/revisions.ts";
import type { Site } from "../store/site.ts";
import { readWitness, type SeqRange, type Witness } from "../store/witness.ts";
import { type Location, locateSite, surroundingsOf } from "./locate.ts";

export interface Verified {
  store: string;
  rows: number;
  head: number;
  tip_chain: string | null;
  /** Whether this machine's record of the ledger was there to check it against. */
  witnessed: boolean;
  /** Rows that something other than Kedge appended, as [first, last]. */
  foreign_rows: SeqRange[];
}

function check(site: Site, witness: Witness | undefined, tick?: () => void): Verified {
  let chainAtWitness = EMPTY_TIP.chain;
  const {
    rows,
    head = 0,
    tip,
    problem,
  } = verifyLedger(site.root, ({ seq, chain }) => {
    tick?.();
    if (seq === witness?.tip.seq) chainAtWitness = chain;
  });
  if (problem?.seq !== undefined) throw faultError({ kind: "damaged", seq: problem.seq, message: problem.message });
  const fault = witness && divergence(witness, rows, chainAtWitness);
  if (fault) throw faultError(fault);
  if (problem) throw new KedgeError("LEDGER_DAMAGED", problem.message, "If the rows are right, run `kedge accept`.");
  const unseen: SeqRange[] = witness && rows > witness.tip.seq ? [[witness.tip.seq + 1, rows]] : [];
  const foreign_rows = [...(witness?.foreign ?? []), ...unseen];
  return {
    store: site.root,
    rows,
    head,
    tip_chain: rows > 0 ? tip.chain : null,
    witnessed: witness !== undefined,
    foreign_rows,
  };
}

/** A commit that is under way, or that a crash interrupted, must not be reported as damage. */
async function checkAtRest(site: Site): Promise<Verified> {
  const lock = await StoreLock.take(site, LIMITS.lockWaitMs);
  const log = new Log(site.state, createRedactor());
  const revisions = new Revisions(site.root, log.info, LIMITS.lockWaitMs);
  try {
    const witness = readWitness(site.witness);
    if (witness?.intent) {
      checkManifest(site.root);
      await recover({ site, revisions }, witness, log.info, lock.renew);
    }
    return check(site, readWitness(site.witness), lock.renew);
  } finally {
    revisions.close();
    lock.release();
  }
}

/** Where nothing can be written, an unfinished commit is left alone, and with it HEAD and the peaks. */
function checkUnlocked(site: Site, before: Witness): Verified {
  const { tip, foreign, fault } = inspectUnlocked(site, before);
  if (fault) throw faultError(fault);
  const rows = tip.seq;
  const head = readHead(site.root) ?? 0;
  return {
    store: site.root,
    rows,
    head,
    tip_chain: rows > 0 ? tip.chain : null,
    witnessed: true,
    foreign_rows: foreign,
  };
}

/** Walks the whole ledger of any BRAIN store, and refuses with the first bad row. A sound store is only read. */
export async function verifyStore(location: Location = {}): Promise<Verified> {
  const site = locateSite(surroundingsOf(location));
  if (!existsSync(join(site.root, "HEAD")) && stampSegments(site.root).length === 0) {
    throw new KedgeError("STORE_ABSENT", `There is no store at ${site.root}: it has no HEAD.`, "Check the path.");
  }
  const before = readWitness(site.witness);
  if (!before) return check(site, undefined);
  // Rows that a writer adds during the walk would look foreign or torn.
  const isUndisturbed = (): boolean => JSON.stringify(readWitness(site.witness)) === JSON.stringify(before);
  try {
    const verified = before.intent ? undefined : check(site, before);
    if (verified && isUndisturbed()) return verified;
  } catch (error) {
    if (isUndisturbed()) throw error;
  }
  return checkAtRest(site).catch((error) =>
    isReadOnlyFailure(error) ? checkUnlocked(site, before) : Promise.reject(error),
  );
}
