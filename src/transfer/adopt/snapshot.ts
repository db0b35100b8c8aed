import { createHash } from "node:crypto";
import { lstatSync, readSync } from "node:fs";
import { join } from "node:path";
import { KedgeError } from "../../model/errors.ts";
import { isSystemFile } from "../../model/other-programs-files.ts";
import { withFile } from "../../platform/durable.ts";
import { listFiles } from "../../store/maintenance.ts";

const CHUNK_BYTES = 32 * 1024;

/** Reads in chunks, so the file may be of any size. */
function hashFile(file: string): string {
  const [hash, chunk] = [createHash("sha256"), Buffer.allocUnsafe(CHUNK_BYTES)];
  withFile(file, "r", (fd) => {
    for (let size = readSync(fd, chunk); size > 0; size = readSync(fd, chunk)) hash.update(chunk.subarray(0, size));
  });
  return hash.digest("hex");
}

/**
 * A hash of all the store's files but its lock and system files. It pins what was previewed, and does not show that it
 * is sound.
 */
export function snapshotOf(root: string, tick?: () => void): string {
  const hash = createHash("sha256");
  for (const path of [...listFiles(root)].sort().filter((one) => one !== ".lock" && !isSystemFile(one))) {
    tick?.();
    const file = join(root, path);
    hash.update(JSON.stringify([path, lstatSync(file, { throwIfNoEntry: false })?.isFile() ? hashFile(file) : null]));
  }
  return hash.digest("hex");
}

export const changedSincePreview = (): KedgeError =>
  new KedgeError(
    "CONFLICT",
    "The store is not as it was previewed: something has written to it since.",
    "Stop its writers, and preview it again.",
  );
