import { LIMITS } from "../../model/limits.ts";
import { createStore, isUnmade } from "../home/manifest.ts";
import type { StorePaths } from "../home/store-paths.ts";
import { StoreLock } from "./lock.ts";

/** Makes an empty store unless one is there. Safe when several processes do it at once. */
export async function ensureStore(storePaths: StorePaths): Promise<void> {
  if (!isUnmade(storePaths)) return;
  const lock = await StoreLock.take(storePaths, LIMITS.lockWaitMs);
  try {
    if (isUnmade(storePaths)) createStore(storePaths);
  } finally {
    lock.release();
  }
}
