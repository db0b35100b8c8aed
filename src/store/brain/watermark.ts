import type { SegmentStamp } from "../../ledger/segments.ts";
import type { Tip } from "../../ledger/tip.ts";
import { unlessSystemError } from "../../model/errors.ts";
import { readState, writeState } from "../home/state-files.ts";
import type { StorePaths } from "../home/store-paths.ts";

/**
 * How far a ledger with no witness has been verified. It only saves a walk: it says nothing of who wrote the rows,
 * so it makes no store trusted, and losing it loses nothing.
 */
interface Watermark {
  tip: Tip;
  segments: SegmentStamp[];
  /** The length of the frame that an append had begun to write after these. */
  writing?: number;
}

export function readWatermark(storePaths: StorePaths): Watermark | undefined {
  const mark = readState<Watermark>(storePaths, "watermark.json");
  return mark?.tip && mark.segments ? mark : undefined;
}

export function writeWatermark(storePaths: StorePaths, mark: Watermark): void {
  writeState(storePaths, "watermark.json", mark);
}

/** Spares the next append a walk that has just been made. `segments` were stamped before it, so a change since shows. */
export function offerWatermark(storePaths: StorePaths, mark: Watermark): void {
  // Verifying must work where nothing can be written.
  unlessSystemError(() => writeWatermark(storePaths, mark));
}
