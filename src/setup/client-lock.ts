// The lock that a client takes around each rewrite of a settings file with `hasLock`: a folder named after the file.
import { mkdirSync, rmdirSync, statSync } from "node:fs";
import { systemCode } from "../model/errors.ts";
import { ifPresent } from "../platform/durable.ts";

/** Claude Code takes a lock of this age for a dead process's. */
export const STALE_LOCK_MS = 10_000;

export const lockFolderOf = (path: string): string => `${path}.lock`;

/** Returns how to release the lock, or undefined if another process holds it. `path` keeps its links. */
export function tryClientLock(path: string): (() => void) | undefined {
  const folder = lockFolderOf(path);
  const release = (): void => ifPresent(() => rmdirSync(folder));
  const held = statSync(folder, { throwIfNoEntry: false });
  if (held?.isDirectory() && Date.now() - held.mtimeMs > STALE_LOCK_MS) release();
  try {
    mkdirSync(folder);
    return release;
  } catch (error) {
    if (systemCode(error) === "EEXIST") return undefined;
    // Where the folder cannot be made, the client holds no lock either.
    if (["ENOENT", "EACCES", "EROFS"].includes(systemCode(error))) return () => {};
    throw error;
  }
}
