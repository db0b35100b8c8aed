import { StoreLock } from "./lock.ts";
import { createStore, isUnmade } from "./manifest.ts";
import type { Site } from "./site.ts";

/** Makes an empty store unless one is there. Safe when several processes do it at once. */
export async function ensureStore(site: Site, lockWaitMs: number): Promise<void> {
  if (!isUnmade(site)) return;
  const lock = await StoreLock.take(site, lockWaitMs);
  try {
    if (isUnmade(site)) createStore(site);
  } finally {
    lock.release();
  }
}
