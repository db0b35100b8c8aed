// `KedgeError`, with its codes and exit codes, and the functions that classify any other failure or turn it into one.
/** Every refusal's code, with the exit code that the CLI gives it. */
const EXIT_CODES = {
  PEAKS_UNWRITTEN: 1,
  INVALID_INPUT: 2,
  INVALID_SETTINGS: 2,
  TOO_LARGE: 2,
  NOT_FOUND: 2,
  NOT_INITIALISED: 2,
  STORE_ABSENT: 2,
  STORE_TOO_NEW: 2,
  STORE_CLOSED: 2,
  READ_ONLY: 2,
  OWNER_ONLY: 2,
  ACL_DENIED: 2,
  CONTENT_DENIED: 2,
  CONFLICT: 2,
  PURGED: 2,
  KEY_MISSING: 2,
  PRECONDITION_FAILED: 2,
  OUTSIDE_EDIT: 2,
  IO_FAILED: 2,
  MODEL_BROKEN: 2,
  WRITE_UNFINISHED: 2,
  CANCELLED: 2,
  NOT_ACCEPTED: 2,
  NOT_JOINED: 2,
  TOKEN_REFUSED: 2,
  ROLE_REFUSED: 2,
  RATE_LIMITED: 2,
  HUB_UNREACHABLE: 2,
  HUB_FAILED: 2,
  INTERNAL: 2,
  LOCKED: 3,
  LEDGER_DAMAGED: 4,
  LEDGER_REWRITTEN: 4,
  LEDGER_ROLLED_BACK: 4,
  LEDGER_TRUNCATED: 4,
  TREE_HEAD_INVALID: 4,
  NO_WITNESS: 4,
  STORE_DAMAGED: 4,
  FROZEN: 4,
  ARCHIVE_INVALID: 4,
  HUB_REWRITTEN: 4,
  HUB_ROLLED_BACK: 4,
} as const;

export type ErrorCode = keyof typeof EXIT_CODES;

export const isErrorCode = (code: string): code is ErrorCode => Object.hasOwn(EXIT_CODES, code);

/** A refusal: a code for programs, and a cause and a remedy for people. */
export class KedgeError extends Error {
  override readonly name = "KedgeError";
  readonly code: ErrorCode;
  readonly remedy: string;

  constructor(code: ErrorCode, message: string, remedy: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
    this.remedy = remedy;
  }

  get exitCode(): number {
    return EXIT_CODES[this.code];
  }
}

/** The `code` of a system or SQLite error, such as `ENOENT`; empty for anything else. */
export function systemCode(error: unknown): string {
  const code = (error as { code?: unknown } | null)?.code;
  return typeof code === "string" ? code : "";
}

/** The result of `work`, or undefined if it fails with a `systemCode`. A fault in Kedge itself is still thrown. */
export function unlessSystemError<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    if (!systemCode(error)) throw error;
    return undefined;
  }
}

export function isReadOnlyFailure(error: unknown): boolean {
  return /^(EROFS|EACCES|EPERM|READ_ONLY|SQLITE_READONLY|SQLITE_CANTOPEN)/.test(systemCode(error));
}

/** Windows refuses to move, replace or delete a file that a program has open, mostly with the code for "not permitted". */
export function isHeldFile(error: unknown): boolean {
  const { syscall = "" } = (error ?? {}) as { syscall?: string };
  const isChange = systemCode(error) === "EPERM" && ["rename", "unlink", "rmdir"].includes(syscall);
  return process.platform === "win32" && (isChange || systemCode(error) === "EBUSY");
}

/** Refused by a rule of the owner's, so trying again changes nothing. */
export function isDenial(error: unknown): error is KedgeError {
  return error instanceof KedgeError && ["ACL_DENIED", "CONTENT_DENIED", "PURGED"].includes(error.code);
}

export function refuseIfCancelled(signal: AbortSignal | undefined): void {
  if (!signal?.aborted) return;
  throw new KedgeError("CANCELLED", "The request was cancelled, and changed nothing.", "Make it again.");
}

export function isCorruptDatabase(error: unknown): boolean {
  return /^SQLITE_(CORRUPT|NOTADB)/.test(systemCode(error));
}

/** Gives any failure a code and a remedy, so that the command line, MCP and the page report it alike. */
export function toKedgeError(cause: unknown): KedgeError {
  // By name, because each bundle has its own copy of the class.
  if (cause instanceof Error && cause.name === "KedgeError") return cause as KedgeError;
  const detail = cause instanceof Error ? cause.message : String(cause);
  const code = systemCode(cause);
  if (isHeldFile(cause)) {
    const remedy = "Close the program, which may be an agent's session, an editor or a scanner, and try again.";
    return new KedgeError("IO_FAILED", `Another program seems to have a file open (${detail}).`, remedy, { cause });
  }
  if (isReadOnlyFailure(cause)) {
    const remedy = "From a sandboxed shell, use Kedge's MCP tools, which run outside it. Otherwise check permissions.";
    return new KedgeError("READ_ONLY", `Kedge cannot write here (${detail}).`, remedy, { cause });
  }
  if (/^(ENOSPC|EDQUOT|SQLITE_FULL)/.test(code)) {
    return new KedgeError("IO_FAILED", `The disk is full (${detail}).`, "Free some space and try again.", { cause });
  }
  if (code.startsWith("SQLITE_BUSY")) {
    return new KedgeError("LOCKED", "Another process is using the store.", "Try again in a moment.", { cause });
  }
  // Of a rename's two paths, the destination is the one in the way.
  const { path, dest = path } = code === "EISDIR" ? (cause as { path?: string; dest?: string }) : {};
  if (dest) {
    const remedy = "Move it away. If it took the place of a file, restore that from a backup.";
    return new KedgeError("IO_FAILED", `${dest} is a folder, where a file belongs.`, remedy, { cause });
  }
  if (/^(E[A-Z]+$|SQLITE_)/.test(code)) {
    return new KedgeError("IO_FAILED", detail, "Check the path and the disk, then try again.", { cause });
  }
  return new KedgeError("INTERNAL", detail, "This is a fault in Kedge. Please report it.", { cause });
}

/** Whether an error is about one record or file alone, so that the rest can go on. A lock, damage or a bad setting is not. */
export const isRefusal = (error: unknown): error is KedgeError =>
  error instanceof KedgeError && error.exitCode === 2 && error.code !== "INVALID_SETTINGS";

/** The result of `work`, or its error if that `isRefusal`. */
export function orRefusal<Result>(work: () => Result): Result | KedgeError {
  try {
    return work();
  } catch (error) {
    if (isRefusal(error)) return error;
    throw error;
  }
}

/** Something that needs the owner, as `status` and `doctor` report it. */
export interface Problem {
  message: string;
  remedy: string;
}
