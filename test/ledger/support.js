import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { appendFrames } from "../../src/ledger/append.ts";
import { crc32c } from "../../src/ledger/crc32c.ts";
import { publishTip } from "../../src/ledger/head.ts";
import { sealRows } from "../../src/ledger/seal.ts";
import { EMPTY_TIP } from "../../src/ledger/tip.ts";
import { scratchDir } from "../support/sandbox.js";

export const TIME = 1767225600123456789n;

export const draft = (fields) => ({ actor: "zoë", op: "put", path: "a.md", content_sha256: "", extra: {}, ...fields });

export const drafts = (count) => Array.from({ length: count }, (_, n) => draft({ extra: { n } }));

/** A published ledger in a scratch folder. `start(seq)` is where a frame begins, or the last one ends. */
export function createLedger(rowDrafts = drafts(5)) {
  const root = scratchDir();
  const { bytes, tip, rows } = sealRows(EMPTY_TIP, rowDrafts, TIME);
  appendFrames(root, bytes);
  publishTip(root, tip);
  const start = (seq) => rows[seq - 1]?.offset ?? bytes.length;
  const frame = (seq) => Buffer.from(bytes.subarray(start(seq), start(seq + 1)));
  return { root, current: join(root, "audit", "current.binlog"), bytes, tip, rows, start, frame };
}

export function flipByte(path, offset, mask = 1) {
  const bytes = readFileSync(path);
  bytes[offset] ^= mask;
  writeFileSync(path, bytes);
}

/** A frame with its payload edited, and its length and CRC made to fit. */
export function reframe(frame, edit) {
  const payload = Buffer.from(edit(frame.toString("utf8", 24)));
  const edited = Buffer.concat([frame.subarray(0, 24), payload]);
  edited.writeUInt32BE(payload.length, 0);
  edited.writeUInt32BE(crc32c(payload), 4);
  return edited;
}

export const refusal = (code) => ({ name: "KedgeError", code });

export function thrownBy(action) {
  try {
    action();
  } catch (error) {
    return error;
  }
  return undefined;
}
