// Windows refuses to move, replace or delete a file that is open, and scanners, indexers and readers open files for
// moments. graceful-fs retries only the asynchronous rename, and only where the destination is absent.
import { renameSync, rmSync } from "node:fs";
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

export const rename = (from: string, to: string): void => whenReleased(() => renameSync(from, to));

/** Deletes a file, if it is there. */
export const removeFile = (path: string): void => whenReleased(() => rmSync(path, { force: true }));

/** Deletes a file or a folder with all that it holds, if it is there. */
export const removeTree = (path: string): void => whenReleased(() => rmSync(path, { recursive: true, force: true }));

/** For a file that a lasting process keeps open. On Windows that would stop every other process from replacing it. */
export function closeWhenIdle(close: () => void): void {
  if (IS_WINDOWS) setTimeout(close).unref();
}
