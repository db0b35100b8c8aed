// Reads files that the caller has named.
import { readSync } from "node:fs";
import { KedgeError, systemCode } from "../model/errors.ts";
import { withFile } from "../platform/durable.ts";

/** A file that cannot be read is the caller's to correct, and must not be reported as a fault of the store. */
export function unreadable(path: string, cause: unknown): KedgeError {
  const code = systemCode(cause);
  const message = code === "ENOENT" ? `There is no file or folder ${path}.` : `${path} cannot be read (${code}).`;
  return new KedgeError("INVALID_INPUT", message, "Check the path and its permissions.", { cause });
}

/** Runs work that does nothing but read the caller's file or folder. */
export function reading<Result>(path: string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw unreadable(path, error);
  }
}

export function startOf(file: string, mostBytes: number): Buffer {
  const bytes = Buffer.alloc(mostBytes);
  const size = reading(file, () => withFile(file, "r", (fd) => readSync(fd, bytes)));
  return bytes.subarray(0, size);
}
