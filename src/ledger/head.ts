// Reads and writes HEAD and peaks.bin, the two files that state how long the ledger is and what it hashes to.
import { lstatSync, mkdirSync, writeFileSync, writeSync } from "node:fs";
import { dirname, join } from "node:path";
import { readIfPresent, replaceFile, syncDirectory, withFile } from "../platform/durable.ts";
import { DIGEST_BYTES } from "../platform/hash.ts";
import { removeFile, rename } from "../platform/os/held-files.ts";
import { ledgerDamaged } from "./damage.ts";
import { peakHeights } from "./merkle.ts";
import { auditPath } from "./segments.ts";
import type { Tip } from "./tip.ts";

type Peaks = Pick<Tip, "seq" | "peaks">;

const HEAD_BYTES = 8;

const PEAKS_MAGIC = "CYBEROS-MMR-PEAKS-v1\n";
const LEAVES_AT = 21;
const COUNT_AT = 29;
const FIRST_PEAK_AT = 33;
const HEIGHT_BYTES = 4;

const headPath = (root: string) => join(root, "HEAD");
const peaksPath = (root: string) => auditPath(root, "mmr", "peaks.bin");
const peaksTemp = (root: string) => `${peaksPath(root)}.tmp`;
const peakAt = (index: number) => FIRST_PEAK_AT + index * (HEIGHT_BYTES + DIGEST_BYTES);

/** The last seq that was published; undefined if there is no HEAD. */
export function readHead(root: string): number | undefined {
  const bytes = readIfPresent(headPath(root));
  if (!bytes) return undefined;
  if (bytes.length !== HEAD_BYTES) throw ledgerDamaged(`HEAD is ${bytes.length} bytes long instead of ${HEAD_BYTES}.`);
  return Number(bytes.readBigUInt64LE());
}

/** The peaks that were published, with the number of rows under them; undefined if there is no such file. */
export function readPeaks(root: string): Peaks | undefined {
  const bytes = readIfPresent(peaksPath(root));
  if (!bytes) return undefined;
  const seq = bytes.length >= FIRST_PEAK_AT ? Number(bytes.readBigUInt64BE(LEAVES_AT)) : 0;
  const peaks = peakHeights(seq).map((_, index) =>
    bytes.toString("hex", peakAt(index) + HEIGHT_BYTES, peakAt(index + 1)),
  );
  // The magic, the count, the heights and the length all follow from the seq and the peaks.
  if (!Number.isSafeInteger(seq) || !encodePeaks({ seq, peaks }).equals(bytes)) {
    throw ledgerDamaged("audit/mmr/peaks.bin is malformed.");
  }
  return { seq, peaks };
}

/** Writes HEAD, then the peaks. The caller must hold the lock, as the temp names are fixed. */
export function publishTip(root: string, tip: Tip): void {
  publishHead(root, tip.seq);
  publishPeaks(root, tip);
}

export function publishHead(root: string, seq: number): void {
  mkdirSync(auditPath(root), { recursive: true, mode: 0o700 });
  // Other tools reject a store with a stray file in its root, which a crash here would leave.
  replaceFile(headPath(root), encodeHead(seq), { temp: auditPath(root, "HEAD.tmp") });
}

export function publishPeaks(root: string, tip: Tip): void {
  makePeaksFolder(root);
  replaceFile(peaksPath(root), encodePeaks(tip), { temp: peaksTemp(root) });
}

/**
 * The first half of `publishTip`, for a commit, which syncs the files that this returns together with its own.
 * HEAD is written in place, which eight bytes allow and which saves two syncs.
 */
export function stageTip(root: string, tip: Tip): string[] {
  const head = lstatSync(headPath(root), { throwIfNoEntry: false });
  if (!head?.isFile() || head.size !== HEAD_BYTES || head.nlink > 1) publishHead(root, tip.seq);
  else withFile(headPath(root), "r+", (fd) => writeSync(fd, encodeHead(tip.seq), 0, HEAD_BYTES, 0));
  makePeaksFolder(root);
  removeFile(peaksTemp(root));
  withFile(peaksTemp(root), "wx", (fd) => writeFileSync(fd, encodePeaks(tip)));
  return [headPath(root), peaksTemp(root)];
}

export function publishStaged(root: string): void {
  rename(peaksTemp(root), peaksPath(root));
  syncDirectory(dirname(peaksPath(root)));
}

function makePeaksFolder(root: string): void {
  if (mkdirSync(auditPath(root, "mmr"), { recursive: true, mode: 0o700 })) syncDirectory(auditPath(root));
}

function encodeHead(seq: number): Buffer {
  const head = Buffer.alloc(HEAD_BYTES);
  head.writeBigUInt64LE(BigInt(seq));
  return head;
}

function encodePeaks({ seq, peaks }: Peaks): Buffer {
  const bytes = Buffer.alloc(peakAt(peaks.length));
  bytes.write(PEAKS_MAGIC);
  bytes.writeBigUInt64BE(BigInt(seq), LEAVES_AT);
  bytes.writeUInt32BE(peaks.length, COUNT_AT);
  peakHeights(seq).forEach((height, index) => {
    bytes.writeUInt32BE(height, peakAt(index));
    bytes.write(peaks[index] as string, peakAt(index) + HEIGHT_BYTES, "hex");
  });
  return bytes;
}
