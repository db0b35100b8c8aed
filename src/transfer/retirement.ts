// When a shared memory stopped being shared, or came back. An export says so, as other stores may have imported it.
import { findRow } from "../ledger/lookup.ts";
import { isLater, isoTime } from "../model/dates.ts";
import type { Memory } from "../model/schemas/memory.ts";
import { type MemoryEntry, readHistory, type StoreEngine } from "../store/index.ts";

/** The field of a row that holds when another store made the change that an import repeats. */
export const CHANGED_AT = "source_changed_at";

interface SharingChange {
  at: string;
  isImported: boolean;
}

export const isShared = (memory: Memory | undefined): boolean =>
  memory?.status === "active" && memory.sync_class === "shareable";

/** The last time that it was retired or revived, once it had been shared. Undefined if that never happened. */
export function lastSharingChange(engine: StoreEngine, entry: MemoryEntry): SharingChange | undefined {
  const places = new Map(engine.catalog.changes(entry.doc).map((place) => [place.seq, place]));
  let last: SharingChange | undefined;
  // A purge leaves no revision to say whether it was shared.
  let wasShared = entry.purged ? true : undefined;
  for (const { seq, at, action, memory } of readHistory(engine, entry)) {
    if (!memory && action !== "forgotten" && action !== "purged") continue;
    if (isShared(memory) === (wasShared ?? false)) continue;
    const isFirst = wasShared === undefined;
    wasShared = isShared(memory);
    const place = places.get(seq);
    if (isFirst || !place) continue;
    const imported = findRow(engine.storePaths.root, place)?.extra[CHANGED_AT];
    // An importer takes the later date for the newer change, so a clock that was set back must not reverse two.
    const own = last && !isLater(at, last.at) ? isoTime(Date.parse(last.at) + 1) : at;
    last = typeof imported === "string" ? { at: imported, isImported: true } : { at: own, isImported: false };
  }
  return last;
}
