import { setTimeout } from "node:timers/promises";
import { clearLaunchNote, readLaunchNote } from "../../store/home/index.ts";
import { readSyncNote } from "../../store/sharing/index.ts";
import { environmentOf, locateStore, type StoreLocation } from "../locate.ts";
import { openStore } from "../store.ts";

const IDLE_MS = 60_000;
const POLL_MS = 250;

/** Refreshes a runner's store for ever: when a hook asks, while the first pull is unfinished, and every minute. */
export async function workInBackground(location: StoreLocation): Promise<never> {
  const storePaths = locateStore(environmentOf(location));
  for (;;) {
    clearLaunchNote(storePaths);
    const store = await openStore({ ...location, create: false });
    // A failure is in the store's log, and the next refresh may do better.
    await store.refresh({ background: true }).catch(() => {});
    await store.close();
    const note = readSyncNote(storePaths);
    const until = Date.now() + (note?.rows === -1 && !note.failure ? 0 : IDLE_MS);
    do await setTimeout(POLL_MS);
    while (Date.now() < until && !readLaunchNote(storePaths));
  }
}
