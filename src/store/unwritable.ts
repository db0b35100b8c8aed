import { isReadOnlyFailure, systemCode } from "../model/errors.ts";

/** The disk is read-only or full, or a limit was met, so a read has to do without writing. */
export function isUnwritable(error: unknown): boolean {
  // SQLite reports a quota, or a limit on a file's size, as a failed write.
  return (
    isReadOnlyFailure(error) || /^(ENOSPC|EDQUOT|EFBIG|SQLITE_FULL|SQLITE_IOERR_(WRITE|SHM))/.test(systemCode(error))
  );
}
