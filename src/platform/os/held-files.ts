// Windows refuses to move, replace or delete a file that is open, and scanners, indexers and readers open files for
// moments. graceful-fs retries only the asynchronous rename, and only where the destination is absent.
import { lstatSync, readdirSync, renameSync, rmdirSync, rmSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { systemCode } from "../../model/errors.ts";
import { IS_WINDOWS } from "./system.ts";

const WAITS_MS = [5, 10, 20, 40, 80, 160, 320, 640, 1000, 1000];
const HELD = ["EPERM", "EACCES", "EBUSY", "ENOTEMPTY"];

export const sleep = (ms: number): void => void Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

/** Tries a change to a file again for some seconds, while another program may be holding the file. */
export function whenReleased<Result>(change: () => Result): Result {
  for (const ms of IS_WINDOWS ? WAITS_MS : []) {
    try {
      return change();
    } catch (error) {
      if (!HELD.includes(systemCode(error))) throw error;
      sleep(ms);
    }
  }
  return change();
}

const isFolder = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false })?.isDirectory() === true;

export function rename(from: string, to: string): void {
  // Windows refuses a folder that is in the way with the same code as a held file.
  if (IS_WINDOWS && isFolder(to) && !isFolder(from))
    throw Object.assign(new Error(`EISDIR: a folder is in the way, rename '${to}'`), { code: "EISDIR", dest: to });
  whenReleased(() => renameSync(from, to));
}

/** On Windows, the `rmSync` of Node 23 to 24.13.0 deletes nothing, or crashes, if the path is not all ASCII. */
function removeOnWindows(path: string, recursive: boolean): void {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  const isTree = recursive && stats?.isDirectory();
  try {
    if (isTree) for (const name of readdirSync(path)) removeOnWindows(join(path, name), true);
    if (stats) (isTree ? rmdirSync : unlinkSync)(path);
  } catch (error) {
    if (systemCode(error) !== "ENOENT") throw error;
  }
}

function remove(path: string, recursive: boolean): void {
  if (IS_WINDOWS) whenReleased(() => removeOnWindows(path, recursive));
  // Another process, such as a hook that was left running, may still be adding a file.
  else rmSync(path, { recursive, force: true, maxRetries: 3 });
}

/** Deletes a file, if it is there. */
export const removeFile = (path: string): void => remove(path, false);

/** Deletes a file or a folder with all that it holds, if it is there. */
export const removeTree = (path: string): void => remove(path, true);

/** For a file that a lasting process keeps open. On Windows that would stop every other process from replacing it. */
export function closeWhenIdle(close: () => void): void {
  if (IS_WINDOWS) setTimeout(close).unref();
}
