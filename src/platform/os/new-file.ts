import { constants, writeFileSync } from "node:fs";

/**
 * Creates a private file, which the caller must then make durable. Node's `fsync` on macOS flushes the drive's whole
 * cache, which is too slow to do for each file of an import. So there the write itself waits until the drive has the
 * bytes, and the flush for the file's folder covers them.
 */
export function writeNewFile(path: string, bytes: Uint8Array): { isSyncedWithFolder: boolean } {
  const { O_WRONLY, O_CREAT, O_EXCL, O_SYNC } = constants;
  const isMac = process.platform === "darwin";
  // Node takes a number here too, though its types do not say so.
  const flag = isMac ? ((O_WRONLY | O_CREAT | O_EXCL | O_SYNC) as unknown as string) : "wx";
  writeFileSync(path, bytes, { mode: 0o600, flag });
  return { isSyncedWithFolder: isMac };
}
