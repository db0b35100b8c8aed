// Edits a settings file that its client may be rewriting at the same moment, so that both writes survive.
import { closeSync, fstatSync, mkdirSync, openSync, readSync, rmdirSync, statSync } from "node:fs";
import { KedgeError, systemCode } from "../model/errors.ts";
import { ifPresent } from "../platform/durable.ts";
import { sleep } from "../platform/os/held-files.ts";
import { IS_WINDOWS } from "../platform/os/system.ts";
import { replaceIfUnchanged, versionOf } from "./disk.ts";
import type { Change, SettingsFile } from "./settings-file.ts";

/** Claude Code treats a lock of this age as a dead process's. */
const STALE_LOCK_MS = 10_000;

/** The lock that a client takes around each rewrite of a file with `hasLock`: a folder named after the file. */
const lockFolderOf = (path: string): string => `${path}.lock`;

/** Returns how to release the lock, or undefined if another process holds it. `path` keeps its links. */
function tryClientLock(path: string): (() => void) | undefined {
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

const GIVE_UP_MS = STALE_LOCK_MS + 5000;
/** How long a written file is watched, and how long once another writer has been seen. */
const WATCH_MS = 5;
const WATCH_CONTESTED_MS = 300;

function contentOf(fd: number): Buffer {
  const bytes = Buffer.alloc(fstatSync(fd).size);
  return bytes.subarray(0, readSync(fd, bytes, 0, bytes.length, 0));
}

/** A client that opened the file just before it was replaced writes into the old one, which only `fd` still reaches. */
function rescueLateWrite(fd: number, { target, before, text }: Change, watchMs: number): void {
  const until = performance.now() + watchMs;
  for (let seen = before; performance.now() < until; sleep(1)) {
    const latest = contentOf(fd);
    const isFinished = latest.length > 0 && seen?.equals(latest);
    if (isFinished && !before?.equals(latest)) {
      replaceIfUnchanged(target, text === undefined ? undefined : Buffer.from(text), latest);
      return;
    }
    seen = latest;
  }
}

/** Does nothing if another writer came first. */
function write(change: Change, isContested: boolean): void {
  // Windows cannot replace a file that is open.
  const old = IS_WINDOWS ? undefined : ifPresent(() => openSync(change.target, "r"));
  try {
    if (!replaceIfUnchanged(change.target, change.before, change.text)) return;
    if (old !== undefined) rescueLateWrite(old, change, isContested ? WATCH_CONTESTED_MS : WATCH_MS);
  } finally {
    if (old !== undefined) closeSync(old);
  }
}

/**
 * Makes the change that `plan` gives for the file's present text, until it gives none. A client that takes no lock
 * may have read the file before the change, and then undoes it with its own write.
 */
export function editLiveFile<Planned extends Change>(
  { path, hasLock, version }: SettingsFile,
  plan: () => Planned | undefined,
  beforeWrite?: (change: Planned) => void,
): void {
  const deadline = performance.now() + GIVE_UP_MS;
  let isLocked = false;
  for (let writes = 0; performance.now() < deadline; ) {
    const unlock = hasLock ? tryClientLock(path) : () => {};
    isLocked = !unlock;
    try {
      const change = plan();
      if (!change) return;
      if (!unlock) sleep(5);
      else {
        beforeWrite?.(change);
        write(change, writes++ > 0 || versionOf(path) !== version);
      }
    } finally {
      unlock?.();
    }
  }
  const cause = isLocked ? `holds ${lockFolderOf(path)}` : "keeps rewriting it";
  throw new KedgeError(
    "LOCKED",
    `${path} was left as it is, because another program ${cause}.`,
    "Close its client, then run the command again.",
  );
}
