import { closeSync, constants, fstatSync, openSync, readdirSync, readSync } from "node:fs";
import { join, sep } from "node:path";
import { KedgeError, systemCode } from "../../../model/errors.ts";
import { isInside } from "../../../platform/os/paths.ts";
import type { SessionLogFile } from "./reader.ts";

export interface OpenFile {
  size: number;
  read(offset: number, length: number): Buffer;
}

const isAbsent = (error: unknown): boolean => ["ENOENT", "ENOTDIR"].includes(systemCode(error));

export function notASessionLog(cause: string): KedgeError {
  return new KedgeError("INVALID_INPUT", cause, "Give the path of a transcript that this client wrote.");
}

/** Undefined if there is no such file. */
export function withOpenFile<Result>(path: string, use: (file: OpenFile) => Result): Result | undefined {
  let descriptor: number;
  try {
    // Opening a pipe would otherwise wait for a writer.
    descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  } catch (error) {
    if (isAbsent(error)) return undefined;
    throw notASessionLog(`${path} cannot be read (${systemCode(error)}).`);
  }
  try {
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) throw notASessionLog(`${path} is not a file.`);
    const read = (offset: number, length: number): Buffer => {
      const bytes = Buffer.allocUnsafe(Math.max(0, Math.min(length, stats.size - offset)));
      return bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, offset));
    };
    return use({ size: stats.size, read });
  } finally {
    closeSync(descriptor);
  }
}

export function holdsNoSession(path: string, client: string): KedgeError {
  const mark = withOpenFile(path, (file) => file.read(0, 2).toString("hex"));
  if (mark === undefined) return notASessionLog(`There is no file ${path}.`);
  if (mark !== "fffe" && mark !== "feff") return notASessionLog(`${path} holds no ${client} session.`);
  return new KedgeError("INVALID_INPUT", `${path} is saved as UTF-16.`, "Save it as UTF-8, and import it again.");
}

/** Empty if the folder is absent or closed to us. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch (error) {
    if (isAbsent(error) || ["EACCES", "EPERM", "ELOOP"].includes(systemCode(error))) return [];
    throw error;
  }
}

/** The JSON Lines files, compressed or not, in a folder, and in those up to `depth` below it. */
export function jsonLinesIn(folder: string, depth = 0): string[] {
  return namesIn(folder).flatMap((name) => {
    if (/\.jsonl(\.zst)?$/.test(name)) return join(folder, name);
    return depth > 0 ? jsonLinesIn(join(folder, name), depth - 1) : [];
  });
}

/** The text of a file's first bytes. Undefined if there is no file. */
export const readHead = (path: string, bytes: number): string | undefined =>
  withOpenFile(path, (file) => file.read(0, bytes).toString());

export const readTail = (path: string, bytes: number): Buffer | undefined =>
  withOpenFile(path, (file) => file.read(Math.max(0, file.size - bytes), bytes));

/** A bare separator stands for everywhere, on any drive. */
export function isWithin(folders: string[], cwd: string | undefined): boolean {
  return cwd !== undefined && folders.some((folder) => folder === sep || isInside(folder, cwd));
}

export function oldestFirst(found: (SessionLogFile & { started: number })[]): SessionLogFile[] {
  return found.sort((a, b) => a.started - b.started).map(({ session, path }) => ({ session, path }));
}
