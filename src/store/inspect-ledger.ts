import { readHead } from "../ledger/published.ts";
import { parseRow, type Row } from "../ledger/row.ts";
import { CURRENT_SEGMENT, stampSegments } from "../ledger/segments.ts";
import { EMPTY_TIP } from "../ledger/tip.ts";
import { walkLedger } from "../ledger/walk.ts";
import { KedgeError } from "../model/errors.ts";
import type { Site } from "./site.ts";
import { type Fault, readWitness, type SeqRange, type Witness } from "./witness.ts";

/** What a walk of the whole ledger shows, set against the witness. */
export interface Findings {
  /** The witness as it should be, once `unfinished` has been dealt with. */
  witness: Witness;
  /** What a crash left of the commit in the open intent: all of its rows, or a part that must be dropped. */
  unfinished?: { kind: "whole"; rows: Row[] } | { kind: "partial"; offset: number };
}

/** How a valid chain of `rows` rows departs from the one that the witness saw, if it does. */
export function divergence({ tip }: Witness, rows: number, chainAtWitness: string): Fault | undefined {
  if (rows < tip.seq) {
    const message = `The ledger ends at row ${rows}, but Kedge had written ${tip.seq}: it was rolled back.`;
    return { kind: "rolled-back", seq: rows + 1, message };
  }
  if (chainAtWitness === tip.chain) return undefined;
  const message = `The ledger is a valid chain, but not the one that Kedge wrote up to row ${tip.seq}: it was rewritten.`;
  return { kind: "rewritten", seq: tip.seq, message };
}

export function damageFault({ seq, reason }: { seq: number; reason: string }): Fault {
  return { kind: "damaged", seq, message: `first bad ordinal ${seq}: ${reason}` };
}

/** Tells a crash from tampering. It changes nothing. */
export function inspectLedger(root: string, witness: Witness, tick?: () => void): Findings {
  const { intent } = witness;
  const segments = stampSegments(root);
  const ours: Row[] = [];
  let chainAtWitness = EMPTY_TIP.chain;
  const walk = walkLedger(root, {
    visit({ seq, chain, tsNs, payload }) {
      tick?.();
      if (seq === witness.tip.seq) chainAtWitness = chain;
      const isNext = intent && seq === intent.firstSeq + ours.length && seq <= intent.lastSeq;
      if (isNext && String(tsNs) === intent.tsNs) ours.push(parseRow(payload));
    },
  });
  const witnessedDamage = walk.damage && walk.damage.seq <= witness.tip.seq ? walk.damage : undefined;
  const fault = witnessedDamage ? damageFault(witnessedDamage) : divergence(witness, walk.tip.seq, chainAtWitness);
  if (fault) return { witness: { ...witness, segments, fault } };

  const isWhole = intent !== undefined && ours.at(-1)?.chain === intent.chain;
  if (intent && !isWhole && walk.tip.seq === witness.tip.seq + ours.length) {
    const size = segments.find(({ name }) => name === CURRENT_SEGMENT)?.size ?? 0;
    // HEAD moves only after the commit point, so a batch that it covers was whole and has since been damaged.
    if (size <= intent.offset + intent.length && (readHead(root) ?? 0) < intent.firstSeq) {
      const unfinished = { kind: "partial", offset: intent.offset } as const;
      return { witness: { tip: witness.tip, segments, foreign: witness.foreign }, unfinished };
    }
    if (!walk.damage) {
      const message = `The ledger ends at row ${walk.tip.seq}, but HEAD shows that more was written: it was cut short.`;
      return { witness: { ...witness, segments, fault: { kind: "rolled-back", seq: walk.tip.seq + 1, message } } };
    }
  }
  if (walk.damage) return { witness: { ...witness, segments, fault: damageFault(walk.damage) } };

  const lastOurs = isWhole ? intent.lastSeq : witness.tip.seq;
  const foreign: SeqRange[] =
    walk.tip.seq > lastOurs ? [...witness.foreign, [lastOurs + 1, walk.tip.seq]] : witness.foreign;
  return {
    witness: { tip: walk.tip, segments, foreign },
    ...(isWhole && { unfinished: { kind: "whole", rows: ours } }),
  };
}

/** What recovery would make of the witness, for a reader that cannot take the lock. An open intent stays open. */
export function inspectUnlocked(site: Site, before: Witness): Witness {
  const { witness, unfinished } = inspectLedger(site.root, before);
  const now = readWitness(site.witness) ?? before;
  const hasGrown = now.intent && JSON.stringify(stampSegments(site.root)) !== JSON.stringify(witness.segments);
  // A live writer moved the ledger under our walk. It holds the lock, so its account is the true one.
  if (hasGrown || JSON.stringify(now) !== JSON.stringify(before)) return now;
  return unfinished ? { ...witness, intent: before.intent } : witness;
}

export function faultError(fault: Fault): KedgeError {
  if (fault.kind === "damaged") {
    const remedy = "Nothing has been cut or changed. Restore the store's audit folder from a backup.";
    return new KedgeError("LEDGER_DAMAGED", fault.message, remedy);
  }
  const remedy = "Put the newer store back. If you restored a backup on purpose, run `kedge accept`.";
  return new KedgeError("LEDGER_DIVERGED", fault.message, remedy);
}
