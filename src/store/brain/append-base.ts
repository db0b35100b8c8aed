import { readHead } from "../../ledger/head.ts";
import { currentSize, type SegmentStamp, sameSegments, stampSegments } from "../../ledger/segments.ts";
import type { Tip } from "../../ledger/tip.ts";
import { walkLedger } from "../../ledger/walk.ts";
import { KedgeError } from "../../model/errors.ts";
import { damageFault, faultError, inspectLedger } from "../audit/inspect-ledger.ts";
import type { StorePaths } from "../home/store-paths.ts";
import { isUnchanged, readWitness, type Witness } from "../write/witness.ts";
import { readWatermark } from "./watermark.ts";

/** The sound end of a ledger, which a row may follow. */
interface End {
  tip: Tip;
  /** The segments as they were when `tip` was found. */
  segments: SegmentStamp[];
  /** Where the current segment's rows end, if a torn append of ours follows them. */
  tornAt?: number;
  /** Absent unless the store is one that this machine keeps memories in. */
  witness?: Witness;
}

export interface Base extends End {
  /** Undefined for a store that has yet to be made. */
  head: number | undefined;
}

function witnessedEnd(root: string, before: Witness, tick?: () => void): End {
  const witness = isUnchanged(root, before) ? before : inspectLedger(root, before, tick).witness;
  if (witness.fault) throw faultError(witness.fault);
  return { tip: witness.tip, segments: witness.segments, witness };
}

function unwitnessedEnd(storePaths: StorePaths, head: number | undefined, tick?: () => void): End {
  const segments = stampSegments(storePaths.root);
  const mark = readWatermark(storePaths);
  if (mark && sameSegments(mark.segments, segments)) return { tip: mark.tip, segments };
  const { tip, damage } = walkLedger(storePaths.root, { visit: tick });
  if (!damage) return { tip, segments };
  if (mark?.writing && damage.atTail && tip.chain === mark.tip.chain && head === tip.seq) {
    const tornAt = currentSize(mark.segments);
    if (currentSize(segments) <= tornAt + mark.writing) return { tip, segments, tornAt };
  }
  throw faultError(damageFault(damage));
}

/** Finds where the next row goes, or refuses a ledger that must not be extended. It changes nothing. */
export function findBase(storePaths: StorePaths, tick?: () => void): Base {
  const head = readHead(storePaths.root);
  const before = readWitness(storePaths.witness);
  const end = before ? witnessedEnd(storePaths.root, before, tick) : unwitnessedEnd(storePaths, head, tick);
  const { seq } = end.tip;
  // HEAD is one behind if a writer dies between its frame and HEAD. A batch of Kedge's may leave it further behind.
  const lowest = before?.intent?.lastSeq === seq ? before.intent.firstSeq - 1 : seq - 1;
  if (head === undefined ? seq === 0 : lowest <= head && head <= seq) return { ...end, head };
  const message = `HEAD ${head === undefined ? "is missing" : `says ${head}`}, but the ledger ends at row ${seq}.`;
  throw new KedgeError("LEDGER_DAMAGED", message, "Nothing was appended. Restore the store from a backup.");
}
