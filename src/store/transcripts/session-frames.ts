import { LIMITS } from "../../model/limits.ts";
import { decompress } from "../../platform/zstd.ts";

export interface SessionFrame {
  turnSeq: number;
  tsNs: bigint;
  /** The turn, as JSON. */
  payload: Buffer;
}

type SessionBody =
  /** `unread` follows the last whole frame, as after a torn append. */
  | { kind: "frames"; frames: SessionFrame[]; unread: Buffer }
  /** Expiry has replaced the turns with a note. */
  | { kind: "purged" }
  | { kind: "undecodable" };

const HEADER_BYTES = 20;
const SEQ_AT = 4;
const TIME_AT = 12;
/** A real turn's frame is over 128 bytes, so no sound file has more. A few bytes of zstd could hold millions. */
const MOST_FRAMES = LIMITS.transcriptBytes / 128;

/** The id of the session whose turns lie at `path`, relative to the root; undefined for any other file. */
export function sessionIdOf(path: string): string | undefined {
  return /^sessions\/[^/]+\/([^/]+)\.binlog(\.zst)?$/.exec(path)?.[1];
}

/** Reads the bytes of a session's file, open or compressed. Unlike the ledger's, these frames have no CRC. */
export function readSessionBody(path: string, stored: Buffer): SessionBody {
  // As a frame's length, an opening brace would mean two gigabytes.
  if (stored.toString("latin1", 0, 1) === "{") return { kind: "purged" };
  const bytes = path.endsWith(".zst") ? decompress(stored) : stored;
  const read = bytes && readSessionFrames(bytes);
  return read ? { kind: "frames", ...read } : { kind: "undecodable" };
}

export function encodeSessionFrame({ turnSeq, tsNs, payload }: SessionFrame): Buffer {
  const header = Buffer.alloc(HEADER_BYTES);
  header.writeUInt32BE(payload.length);
  header.writeBigUInt64BE(BigInt(turnSeq), SEQ_AT);
  header.writeBigUInt64BE(tsNs, TIME_AT);
  return Buffer.concat([header, payload]);
}

/** Undefined if there are more than a transcript could have. */
export function readSessionFrames(bytes: Buffer): { frames: SessionFrame[]; unread: Buffer } | undefined {
  const frames: SessionFrame[] = [];
  let offset = 0;
  while (offset + HEADER_BYTES <= bytes.length) {
    const start = offset + HEADER_BYTES;
    const end = start + bytes.readUInt32BE(offset);
    if (end === start || end > bytes.length) break;
    if (frames.length === MOST_FRAMES) return undefined;
    frames.push({
      turnSeq: Number(bytes.readBigUInt64BE(offset + SEQ_AT)),
      tsNs: bytes.readBigUInt64BE(offset + TIME_AT),
      payload: bytes.subarray(start, end),
    });
    offset = end;
  }
  return { frames, unread: bytes.subarray(offset) };
}
