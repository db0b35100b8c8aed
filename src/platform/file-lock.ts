// A lock between processes, on any file.

import { truncateSync } from "node:fs";
import { isCorruptDatabase, KedgeError, refuseIfCancelled, systemCode } from "../model/errors.ts";
import { Database } from "./sqlite/database.ts";

/** A clock for waits and leases. The wall clock can be set back, which would stretch a wait. */
export const monotonicMs = (): number => process.uptime() * 1000;

export const pause = (): Promise<void> => new Promise((resume) => setTimeout(resume, 2 + Math.random() * 18));

/**
 * An exclusive SQLite transaction, which the kernel frees when its process dies. Nothing else may open its file:
 * closing any other descriptor of it in this process would drop the lock.
 */
export async function takeFileLock(file: string, waitMs: number, signal?: AbortSignal): Promise<() => void> {
  const deadline = monotonicMs() + waitMs;
  const db = Database.open(file, 0);
  for (;;) {
    try {
      db.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE; PRAGMA user_version = 1");
      return () => db.close();
    } catch (error) {
      const isGarbage = isCorruptDatabase(error);
      if (!(isGarbage || systemCode(error).startsWith("SQLITE_BUSY")) || monotonicMs() >= deadline || signal?.aborted) {
        db.close();
        refuseIfCancelled(signal);
        throw error;
      }
      // Safe to empty: a lock file holds no data, and one that was held would have answered "busy".
      if (isGarbage) truncateSync(file);
    }
    await pause();
  }
}

/** As `takeFileLock`, but throws `LOCKED` with the caller's message if another process keeps the lock. */
export function takeLockOrRefuse(file: string, waitMs: number, message: string, remedy: string): Promise<() => void> {
  return takeFileLock(file, waitMs).catch((cause) => {
    if (!systemCode(cause).startsWith("SQLITE_BUSY")) throw cause;
    throw new KedgeError("LOCKED", message, remedy, { cause });
  });
}
