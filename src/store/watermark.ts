import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { replaceFile } from "../ledger/durable.ts";
import { readObject } from "../ledger/json-object.ts";
import type { SegmentStamp } from "../ledger/segments.ts";
import type { Tip } from "../ledger/tip.ts";
import { systemCode } from "../model/errors.ts";
import { PRIVATE_FOLDER } from "./home.ts";
import type { Site } from "./site.ts";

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

const watermarkFile = ({ state }: Site): string => join(state, "watermark.json");

export function readWatermark(site: Site): Watermark | undefined {
  const mark = readObject<Watermark>(watermarkFile(site));
  return mark?.tip && mark.segments ? mark : undefined;
}

export function writeWatermark(site: Site, mark: Watermark): void {
  mkdirSync(site.state, PRIVATE_FOLDER);
  replaceFile(watermarkFile(site), `${JSON.stringify(mark)}\n`);
}

/** Spares the next append a walk that has just been made. `segments` were stamped before it, so a change since shows. */
export function offerWatermark(site: Site, mark: Watermark): void {
  try {
    writeWatermark(site, mark);
  } catch (error) {
    // Verifying must work where nothing can be written.
    if (!systemCode(error)) throw error;
  }
}
