// Compares a changed ledger with its witness, to tell a crash or another tool's append from tampering.
import { describeDamage } from "../../ledger/damage.ts";
import { readHead } from "../../ledger/head.ts";
import { parseRow, type Row } from "../../ledger/row.ts";
import { currentSize, sameSegments, stampSegments } from "../../ledger/segments.ts";
import { walkLedger } from "../../ledger/walk.ts";
import { type ErrorCode, KedgeError } from "../../model/errors.ts";
import type { StorePaths } from "../home/store-paths.ts";
import { type Fault, readWitness, type SeqRange, type Witness, witnessAt } from "../write/witness.ts";
import { Divergence, explainCut, truncation } from "./divergence.ts";

/** What a walk of the whole ledger shows, compared with the witness. */
interface Findings {
  /** The witness as it should be, once `unfinished` has been dealt with. */
  witness: Witness;
  /** What a crash left of the commit in the open intent: all of its rows, or a part that must be dropped. */
  unfinished?: { kind: "whole"; rows: Row[] } | { kind: "partial"; offset: number } | { kind: "install" };
}

export function damageFault(damage: { seq: number; reason: string }): Fault {
  return { kind: "damaged", seq: damage.seq, message: describeDamage(damage) };
}

/** Walks the whole ledger, and changes nothing. */
export function inspectLedger(root: string, witness: Witness, tick?: () => void): Findings {
  const { intent } = witness;
  if (intent?.arrival) return { witness, unfinished: { kind: "install" } };
  const segments = stampSegments(root);
  const ours: Row[] = [];
  const divergence = new Divergence(witness);
  const walk = walkLedger(root, {
    visit({ seq, chain, tsNs, payload }) {
      tick?.();
      divergence.see(seq, chain);
      const isNext = intent && seq === intent.firstSeq + ours.length && seq <= intent.lastSeq;
      if (isNext && String(tsNs) === intent.tsNs) ours.push(parseRow(payload));
    },
  });
  const witnessedDamage = walk.damage && walk.damage.seq <= witness.tip.seq ? walk.damage : undefined;
  const fault = witnessedDamage ? explainCut(root, damageFault(witnessedDamage)) : divergence.fault(root, walk.tip.seq);
  if (fault) return { witness: { ...witness, segments, fault } };

  const isWhole = intent !== undefined && ours.at(-1)?.chain === intent.chain;
  if (intent && !isWhole && walk.tip.seq === witness.tip.seq + ours.length) {
    // HEAD moves only after the commit point, so a batch that it covers was whole and has since been damaged.
    if (currentSize(segments) <= intent.offset + intent.length && (readHead(root) ?? 0) < intent.firstSeq) {
      const unfinished = { kind: "partial", offset: intent.offset } as const;
      return { witness: { ...witnessAt(root, witness.tip, witness), segments }, unfinished };
    }
    if (!walk.damage) {
      return { witness: { ...witness, segments, fault: truncation(walk.tip.seq, intent.lastSeq) } };
    }
  }
  if (walk.damage) return { witness: { ...witness, segments, fault: damageFault(walk.damage) } };

  const lastOurs = isWhole ? intent.lastSeq : witness.tip.seq;
  const foreign: SeqRange[] =
    walk.tip.seq > lastOurs ? [...witness.foreign, [lastOurs + 1, walk.tip.seq]] : witness.foreign;
  return {
    witness: { ...witnessAt(root, walk.tip, witness), segments, foreign },
    ...(isWhole && { unfinished: { kind: "whole", rows: ours } }),
  };
}

/** What recovery would make of the witness, for a reader that cannot take the lock. An open intent stays open. */
export function inspectUnlocked(storePaths: StorePaths, before: Witness): Witness {
  const { witness, unfinished } = inspectLedger(storePaths.root, before);
  const now = readWitness(storePaths.witness) ?? before;
  const hasGrown = now.intent && !sameSegments(stampSegments(storePaths.root), witness.segments);
  // A live writer changed the ledger during the walk. It holds the lock, so its witness is the true one.
  if (hasGrown || JSON.stringify(now) !== JSON.stringify(before)) return now;
  return unfinished ? { ...witness, intent: before.intent } : witness;
}

const PUT_BACK = "Put the store that Kedge wrote back.";
const AFTER_SYNC =
  "If a sync tool brought another machine's ledger, accept it: `kedge status` then says how to get back the saves that it lacks.";

const REFUSALS: Record<Fault["kind"], [ErrorCode, remedy: string]> = {
  damaged: ["LEDGER_DAMAGED", "Nothing has been cut or changed. Restore the store's audit folder from a backup."],
  rewritten: [
    "LEDGER_REWRITTEN",
    `${PUT_BACK} If you know why this one differs and trust it, run \`kedge accept\`. ${AFTER_SYNC}`,
  ],
  "rolled-back": [
    "LEDGER_ROLLED_BACK",
    `${PUT_BACK} If you restored a backup on purpose, run \`kedge accept\`. ${AFTER_SYNC}`,
  ],
  truncated: ["LEDGER_TRUNCATED", `${PUT_BACK} To go on without the lost rows, run \`kedge accept\`. ${AFTER_SYNC}`],
  "bad-head": ["TREE_HEAD_INVALID", "Restore audit/sth and the key from a backup, or run `kedge accept`."],
};

export function faultError({ kind, message }: Fault): KedgeError {
  const [code, remedy] = REFUSALS[kind];
  return new KedgeError(code, message, remedy);
}
