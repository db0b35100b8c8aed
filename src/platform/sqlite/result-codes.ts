import { systemCode } from "../../model/errors.ts";

/** SQLite's primary result codes, in order from 0: https://sqlite.org/rescode.html */
const PRIMARY = `OK ERROR INTERNAL PERM ABORT BUSY LOCKED NOMEM READONLY INTERRUPT IOERR CORRUPT NOTFOUND FULL CANTOPEN
  PROTOCOL EMPTY SCHEMA TOOBIG CONSTRAINT MISMATCH MISUSE NOLFS AUTH FORMAT RANGE NOTADB`;

/** The extended codes that callers tell apart. Any other goes by its primary code, which is its low byte. */
const EXTENDED: Record<number, string> = {
  778: "IOERR_WRITE",
  4618: "IOERR_SHMOPEN",
  5130: "IOERR_SHMLOCK",
  5386: "IOERR_SHMMAP",
};

const ERROR = 1;
const BUSY = 5;
const IOERR_SHMSIZE = 4874;

/** Whether SQLite failed and the driver lost the result code, as it does whenever a statement cannot be prepared. */
export const lacksResultCode = (error: unknown): boolean =>
  systemCode(error) === "ERR_SQLITE_ERROR" && resultCode(error as Error) === undefined;

const resultCode = ({ errcode, message }: Error & { errcode?: number }): number | undefined =>
  errcode ?? (message === "database is locked" ? BUSY : undefined);

/** The driver gives every failure of SQLite the same `code`. This gives it SQLite's own, such as `SQLITE_BUSY`. */
export function withSqliteCode(error: unknown, file: string): unknown {
  if (systemCode(error) !== "ERR_SQLITE_ERROR") return error;
  const code = resultCode(error as Error) ?? ERROR;
  // The first read of a WAL database makes its shared memory. With no room for that, SQLite says only "disk I/O error".
  if (code === IOERR_SHMSIZE) {
    return Object.assign(new Error(`no room beside ${file}`, { cause: error }), { code: "SQLITE_FULL" });
  }
  return Object.assign(error as Error, { code: `SQLITE_${EXTENDED[code] ?? PRIMARY.split(/\s+/)[code & 0xff]}` });
}
