// Reads single rows by their position, without walking the ledger.
import { basename } from "node:path";
import { unlessSystemError } from "../model/errors.ts";
import { readFrame } from "./frame.ts";
import { type Row, tryParseRow } from "./row.ts";
import { readSegment } from "./segment-file.ts";
import { listSegments } from "./segments.ts";
import type { Position } from "./walk.ts";

const WINDOW_BYTES = 1024;

/** One row from a known place, or undefined if none can be read there. Only its CRC is checked, not the chain. */
export function readFrameAt(root: string, segment: string, offset: number): { seq: number; row: Row } | undefined {
  if (segment !== basename(segment)) return undefined;
  const frame = unlessSystemError(() => readSegment(root, segment, WINDOW_BYTES, (file) => readFrame(file, offset)));
  if (typeof frame !== "object") return undefined;
  const row = tryParseRow(frame.payload);
  return row && { seq: frame.seq, row };
}

/** A row from where it was once seen. Sealing and compacting rename its segment, but never change its offset. */
export function findRow(root: string, { seq, segment, offset }: Position & { seq: number }): Row | undefined {
  const inPlace = readFrameAt(root, segment, offset);
  if (inPlace?.seq === seq) return inPlace.row;
  const renamed = segmentHolding(root, seq);
  const frame = renamed === undefined ? undefined : readFrameAt(root, renamed, offset);
  return frame?.seq === seq ? frame.row : undefined;
}

/** The last segment that starts at or before row `seq`, by bisection. */
function segmentHolding(root: string, seq: number): string | undefined {
  let segments = listSegments(root);
  while (segments.length > 1) {
    const middle = segments.length >> 1;
    const first = readFrameAt(root, segments[middle] as string, 0)?.seq;
    if (first === undefined) segments.splice(middle, 1);
    else segments = first <= seq ? segments.slice(middle) : segments.slice(0, middle);
  }
  return segments[0];
}
