// A frame is one ledger row on disk: a header with its length, CRC, seq and time, and then its JSON payload.
import { LIMITS } from "../model/limits.ts";
import { crc32c } from "./crc32c.ts";
import type { FileWindow } from "./file-window.ts";

/** A row that a walk has checked, and where it lies. */
export interface Frame {
  seq: number;
  tsNs: bigint;
  chain: string;
  /** The segment's file name. */
  segment: string;
  /** Where the frame's header starts. */
  offset: number;
  end: number;
  /** Valid only during the visit: the walk reuses the memory. */
  payload: Buffer;
}

/** A frame that is whole and passes its CRC. Nothing is known yet of its place in the chain. */
export type IntactFrame = Pick<Frame, "seq" | "tsNs" | "payload">;

export const HEADER_BYTES = 24;
export const CUT_SHORT = "is cut short";
const CRC_AT = 4;
const SEQ_AT = 8;
const TIME_AT = 16;

/** Fills in the header at `offset`, in front of its finished payload. */
export function writeHeader(bytes: Buffer, offset: number, { seq, tsNs, payload }: IntactFrame): void {
  bytes.writeUInt32BE(payload.length, offset);
  bytes.writeUInt32BE(crc32c(payload), offset + CRC_AT);
  bytes.writeBigUInt64BE(BigInt(seq), offset + SEQ_AT);
  bytes.writeBigUInt64BE(tsNs, offset + TIME_AT);
}

/** The frame at `offset`, or the reason why there is none. */
export function readFrame(file: FileWindow, offset: number): IntactFrame | string {
  const header = file.locate(offset, HEADER_BYTES);
  if (header === undefined) return `the frame's header ${CUT_SHORT}`;
  const length = file.view.getUint32(header);
  const crc = file.view.getUint32(header + CRC_AT);
  const seq = file.view.getUint32(header + SEQ_AT) * 2 ** 32 + file.view.getUint32(header + SEQ_AT + 4);
  const tsNs = file.view.getBigUint64(header + TIME_AT);
  // The CRC of nothing is zero, so the zeros that a power cut leaves would pass for a frame.
  if (length === 0 || length > LIMITS.rowBytes) return `the frame claims an impossible length of ${length} bytes`;
  const payload = file.read(offset + HEADER_BYTES, length);
  if (!payload) return `the frame's payload ${CUT_SHORT}`;
  return crc32c(payload) === crc ? { seq, tsNs, payload } : "the frame's CRC does not match its payload";
}
