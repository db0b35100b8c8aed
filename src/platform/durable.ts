// File helpers: writes that survive a crash, and reads of files that may be missing.
import { closeSync, fstatSync, fsyncSync, openSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { systemCode } from "../model/errors.ts";
import { randomHex } from "./hash.ts";
import { removeFile, rename } from "./os/held-files.ts";
import { IS_WINDOWS } from "./os/system.ts";

/** Options for `mkdirSync` and `writeFileSync`: only the user may read what Kedge keeps. */
export const PRIVATE_FOLDER = { recursive: true, mode: 0o700 } as const;
export const PRIVATE_FILE = { mode: 0o600 } as const;

/** Opens `path` for the length of `use`. A file that this creates is private to the user. */
export function withFile<T>(path: string, flags: string | number, use: (fd: number) => T): T {
  const fd = openSync(path, flags, 0o600);
  try {
    // On Windows a folder even opens for writing, and passes for an empty file.
    if (IS_WINDOWS && fstatSync(fd).isDirectory()) throw Object.assign(new Error("EISDIR"), { code: "EISDIR" });
    return use(fd);
  } catch (error) {
    // A folder opens like a file, and Node does not say which path then failed to be read.
    if (systemCode(error) === "EISDIR") (error as NodeJS.ErrnoException).path ??= path;
    throw error;
  } finally {
    closeSync(fd);
  }
}

export const CAN_SYNC_FOLDERS = !IS_WINDOWS;

/** Makes the creations, renames and removals in `dir` durable. */
export function syncDirectory(dir: string): void {
  if (CAN_SYNC_FOLDERS) withFile(dir, "r", fsyncSync);
}

/**
 * After a crash, `path` holds either its old bytes or the new ones. A caller that excludes other writers
 * may give `temp`, a path on the same file system, so that a crash's leftover is reused instead of piling up.
 */
export function replaceFile(path: string, bytes: string | Uint8Array, options: { temp?: string } = {}): void {
  const temp = options.temp ?? `${path}.${randomHex(6)}.tmp`;
  // Writing into a leftover would keep its mode, or follow it if it is a link.
  if (options.temp) removeFile(temp);
  withFile(temp, "wx", (fd) => removeOnFailure(temp, () => writeAndSync(fd, bytes)));
  removeOnFailure(temp, () => rename(temp, path));
  syncDirectory(dirname(path));
}

export function writeAndSync(fd: number, bytes: string | Uint8Array): void {
  writeFileSync(fd, bytes);
  fsyncSync(fd);
}

function removeOnFailure(temp: string, step: () => void): void {
  try {
    step();
  } catch (error) {
    removeFile(temp);
    throw error;
  }
}

/** The result of `read`, or undefined if the path that it needs does not exist. */
export function ifPresent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (["ENOENT", "ENOTDIR"].includes(systemCode(error))) return undefined;
    throw error;
  }
}

export function readIfPresent(path: string): Buffer | undefined {
  // A failed open costs ten times a stat, and most settings and marks are absent.
  return ifPresent(() => statSync(path, { throwIfNoEntry: false }) && withFile(path, "r", (fd) => readFileSync(fd)));
}
