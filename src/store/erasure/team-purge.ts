import type { MemoryEntry } from "../catalog.ts";
import { parseMemory, purgeMarker } from "../memory-file.ts";
import type { MemoryPlan } from "../memory-plan.ts";
import type { Storage } from "../storage.ts";
import { notePurgedByTeam } from "./note.ts";
import { type Remains, remainsOf } from "./remains.ts";

/** Another member's purge erases that one memory. It takes nothing else, and keeps no words out of the store. */
export function planTeamPurge({ storage, plan, actor }: MemoryPlan, entry: MemoryEntry, reason: string): number {
  const purge_marker_size = purgeMarker(entry.hash, plan.nextSeq).length;
  const seq = plan.purge(actor, entry.path, reason, { id: entry.id, purge_marker_size, reach: "memory" });
  plan.erasing.add(entry.id);
  plan.beforeRows.push(() => notePurgedByTeam(storage.site, entry.id));
  return seq;
}

/** The other memories that hold its text, which only this store's owner may erase. */
export function holdersOf(storage: Storage, { entry, passages }: Remains): string[] {
  const holders = new Set<string>();
  storage.revisions.each((content) => {
    const other = parseMemory(content);
    if (other && other.id !== entry.id && passages.foundIn(other.body).length > 0) holders.add(other.id);
  });
  return [...holders];
}

/** An archive's purge that came from a hub takes no more in the store that it is restored to. */
export function noteTeamPurgesIn(archive: Storage, target: Storage): void {
  for (const entry of archive.catalog.memories({ isolated: false }, "m.purged")) {
    if (remainsOf(archive, entry).reach === "memory") notePurgedByTeam(target.site, entry.id);
  }
}
