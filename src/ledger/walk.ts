// Reads a ledger from start to end, checking each row's CRC, number and chain hash.
import { computeChain, findChain, holdsAt, PAYLOAD_OPENING, payloadEnding } from "./chain.ts";
import type { FileWindow } from "./file-window.ts";
import { type Frame, HEADER_BYTES, type IntactFrame, readFrame } from "./frame.ts";
import { pushLeaf } from "./merkle.ts";
import { readSegment } from "./segment-file.ts";
import { CURRENT_SEGMENT, listSegments } from "./segments.ts";
import { EMPTY_TIP, type Tip } from "./tip.ts";

export interface Position {
  segment: string;
  offset: number;
}

interface Damage {
  /** The first bad row. */
  seq: number;
  reason: string;
  /** The current segment ends in bytes that hold no intact frame: what a torn append looks like. */
  atTail: boolean;
}

interface Walk {
  /** The tip after the last good row. */
  tip: Tip;
  /** Where the good rows end. In a sound ledger that is in the current segment, even one yet to be created. */
  position: Position;
  damage?: Damage;
}

/** Called for each good row. `tip` already includes the row, and is changed in place after the call. */
export type Visit = (frame: Frame, tip: Tip) => void;

interface WalkOptions {
  /** Where an earlier walk ended. The rows before it are taken on trust. */
  from?: { tip: Tip; position: Position };
  visit?: Visit | undefined;
}

const WINDOW_BYTES = 256 * 1024;

/** Checks each row in order, in bounded memory, and stops at the first bad one. It writes nothing. */
export function walkLedger(root: string, options: WalkOptions = {}): Walk {
  const { visit } = options;
  // A walk that ended before row 1 knows nothing of the segment that this row is in now.
  const from = options.from?.tip.seq ? options.from : undefined;
  const { seq, chain, peaks } = from?.tip ?? EMPTY_TIP;
  const tip = { seq, chain, peaks: [...peaks] };
  const segments = listSegments(root);
  const emptyCurrent = { segment: CURRENT_SEGMENT, offset: 0 };

  const first = from ? segments.indexOf(from.position.segment) : 0;
  if (from && first < 0) {
    const { segment, offset } = from.position;
    if (segment === CURRENT_SEGMENT && offset === 0) return { tip, position: emptyCurrent };
    return damaged(tip, from.position, `the segment ${segment} is missing`);
  }

  for (const segment of segments.slice(first)) {
    const start = { segment, offset: segment === from?.position.segment ? from.position.offset : 0 };
    const walk = readSegment(root, segment, WINDOW_BYTES, (file) => walkSegment(file, start, tip, visit));
    if (!walk) return damaged(tip, start, `${segment} cannot be decompressed`);
    if (walk.damage || segment === CURRENT_SEGMENT) return walk;
  }
  return { tip, position: emptyCurrent };
}

/** Advances `tip` in place. */
function walkSegment(file: FileWindow, start: Position, tip: Tip, visit: WalkOptions["visit"]): Walk {
  const { segment } = start;
  let { offset } = start;
  if (offset > file.size) return damaged(tip, start, `the segment ${segment} has lost rows that it once held`);
  while (offset < file.size) {
    const frame = readFrame(file, offset);
    if (typeof frame === "string") {
      const atTail = segment === CURRENT_SEGMENT && !hasIntactFrameAfter(file, offset);
      return damaged(tip, { segment, offset }, frame, atTail);
    }
    const fault = advance(tip, frame);
    if (fault) return damaged(tip, { segment, offset }, fault);
    const end = offset + HEADER_BYTES + frame.payload.length;
    visit?.({ seq: frame.seq, tsNs: frame.tsNs, chain: tip.chain, segment, offset, end, payload: frame.payload }, tip);
    offset = end;
  }
  return { tip, position: { segment, offset } };
}

/** Moves `tip` past the frame, or leaves it alone and says why the frame cannot follow it. */
function advance(tip: Tip, { seq, tsNs, payload }: IntactFrame): string | undefined {
  if (seq !== tip.seq + 1) return `the frame is numbered ${seq}`;
  const chainAt = findChain(payload);
  if (chainAt === undefined) return "the payload is not a canonical row";
  const ending = payloadEnding(tip.chain, tsNs);
  if (payload.toString("latin1", payload.length - ending.length) !== ending) {
    return payload.includes(`,"prev_chain":"${tip.chain}","ts_ns":`)
      ? "the time in the frame's header differs from the row's"
      : "prev_chain is not the chain of the row before";
  }
  const chain = computeChain(payload, chainAt, tip.chain);
  if (!holdsAt(payload, chainAt, chain)) return "the chain hash does not match the row's bytes";
  tip.seq = seq;
  tip.chain = chain;
  pushLeaf(tip.peaks, seq, payload);
  return undefined;
}

/** The bad frame's length cannot be trusted, so later frames are sought by how their payloads open. */
function hasIntactFrameAfter(file: FileWindow, badOffset: number): boolean {
  let offset = badOffset + HEADER_BYTES + 1;
  while (offset + PAYLOAD_OPENING.length <= file.size) {
    const bytes = file.read(offset, Math.min(4096, file.size - offset));
    if (!bytes) return false;
    const found = bytes.indexOf(PAYLOAD_OPENING);
    if (found >= 0 && typeof readFrame(file, offset + found - HEADER_BYTES) !== "string") return true;
    offset += 1 + (found >= 0 ? found : bytes.length - PAYLOAD_OPENING.length);
  }
  return false;
}

function damaged(tip: Tip, position: Position, reason: string, atTail = false): Walk {
  return { tip, position, damage: { seq: tip.seq + 1, reason, atTail } };
}
