import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { isHeldFile, isReadOnlyFailure, systemCode } from "../../model/errors.ts";
import { ifPresent } from "../../platform/durable.ts";
import { removeFile } from "../../platform/os/held-files.ts";
import type { StorePaths } from "../home/store-paths.ts";

const SMALL_COMMIT_BYTES = 64 * 1024;

/** The disk is read-only or full, a limit was met or a file is held, so a read has to do without writing. */
export function isUnwritable(error: unknown): boolean {
  // SQLite reports a quota, or a limit on a file's size, as a failed write.
  return (
    isReadOnlyFailure(error) ||
    isHeldFile(error) ||
    /^(ENOSPC|EDQUOT|EFBIG|SQLITE_FULL|SQLITE_IOERR_(WRITE|SHM))/.test(systemCode(error))
  );
}

/** Throws what a write would where there is no room. Only writing can tell: free space shows no quota or limit. */
export function checkRoom({ state }: StorePaths): void {
  const probe = join(state, `room-${process.pid}.tmp`);
  try {
    ifPresent(() => writeFileSync(probe, Buffer.alloc(SMALL_COMMIT_BYTES), { mode: 0o600 }));
  } finally {
    removeFile(probe);
  }
}
