// Seals the current segment by renaming it, and compacts sealed ones. Each changes the list of segments in one step, so
// a kill leaves the same rows either way.
import { fsyncSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { syncDirectory, withFile } from "../platform/durable.ts";
import { removeFile, rename } from "../platform/os/held-files.ts";
import { compactedSource, packSegment } from "./compacted.ts";
import { ledgerDamaged } from "./damage.ts";
import { FileWindow, plainSource } from "./file-window.ts";
import { auditPath, COMPACTED_ENDING, CURRENT_SEGMENT, sealedSegments } from "./segments.ts";

const WINDOW_BYTES = 256 * 1024;

/** `YYYY-MM.binlog`, unless that would not sort last: then the last segment's name, with the first row's number. */
export function nextSealedName(root: string, firstSeq: number, now: Date): string {
  const last = sealedSegments(root).at(-1) ?? "";
  const monthly = `${now.toISOString().slice(0, 7)}.binlog`;
  if (monthly > last) return monthly;
  return `${last.replace(/(_\d{12})?\.binlog(\.zst)?$/, "")}_${String(firstSeq).padStart(12, "0")}.binlog`;
}

/** Renames the current segment and backdates it: to other tools, one newer than its last row was tampered with. */
export function sealCurrent(root: string, name: string, lastRowAt: Date): void {
  const current = auditPath(root, CURRENT_SEGMENT);
  utimesSync(current, lastRowAt, lastRowAt);
  rename(current, auditPath(root, name));
  syncDirectory(auditPath(root));
}

/** Replaces a sealed segment with its zstd form, once that has been read back. The caller holds the lock. */
export async function compactSegment(root: string, segment: string, tick: () => void): Promise<void> {
  const original = auditPath(root, segment);
  const temp = auditPath(root, "compact.tmp");
  removeFile(temp);
  const source = await open(original);
  try {
    const plain = new FileWindow(plainSource(source.fd), WINDOW_BYTES);
    await writeParts(temp, packSegment(plain), tick);
    if (!withFile(temp, "r", (fd) => unpacksTo(fd, plain, tick))) {
      throw ledgerDamaged(`The compacted copy of ${segment} does not read back, so the original was kept.`);
    }
  } finally {
    await source.close();
  }
  const { atime, mtime } = statSync(original);
  utimesSync(temp, atime, mtime);
  rename(temp, original + COMPACTED_ENDING);
  syncDirectory(auditPath(root));
  removeFile(original);
  syncDirectory(auditPath(root));
}

async function writeParts(path: string, parts: Iterable<Uint8Array>, tick: () => void): Promise<void> {
  const file = await open(path, "wx", 0o600);
  try {
    for (const part of parts) {
      writeFileSync(file.fd, part);
      tick();
    }
    fsyncSync(file.fd);
  } finally {
    await file.close();
  }
}

function unpacksTo(fd: number, plain: FileWindow, tick: () => void): boolean {
  const source = compactedSource(fd);
  if (source?.size !== plain.size) return false;
  const unpacked = new FileWindow(source, WINDOW_BYTES);
  for (let offset = 0; offset < plain.size; offset += WINDOW_BYTES) {
    const length = Math.min(WINDOW_BYTES, plain.size - offset);
    const expected = plain.read(offset, length);
    if (!expected || !unpacked.read(offset, length)?.equals(expected)) return false;
    tick();
  }
  return true;
}
