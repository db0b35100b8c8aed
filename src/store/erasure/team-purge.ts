import type { MemoryEntry } from "../db/catalog.ts";
import { EVERY_AGENT } from "../db/memory-filter.ts";
import type { StoreEngine } from "../engine.ts";
import { parseMemory, purgeMarker } from "../memories/memory-file.ts";
import type { MemoryPlan } from "../memories/memory-plan.ts";
import { notePurgedByTeam } from "./purged-ids.ts";
import { type Remains, remainsOf } from "./remains.ts";

/** Another member's purge erases that one memory. It takes nothing else, and keeps no words out of the store. */
export function planTeamPurge({ engine, plan, actor }: MemoryPlan, entry: MemoryEntry, reason: string): number {
  const purge_marker_size = purgeMarker(entry.hash, plan.nextSeq).length;
  const seq = plan.purge(actor, entry.path, reason, { id: entry.id, purge_marker_size, reach: "memory" });
  plan.erasing.add(entry.id);
  plan.beforeRows.push(() => notePurgedByTeam(engine.storePaths, entry.id));
  return seq;
}

/** The other memories that hold its text, which only this store's owner may erase. */
export function holdersOf(engine: StoreEngine, { entry, passages }: Remains): string[] {
  const holders = new Set<string>();
  engine.revisions.each((content) => {
    const other = parseMemory(content);
    if (other && other.id !== entry.id && passages.foundIn(other.body).length > 0) holders.add(other.id);
  });
  return [...holders];
}

/** Notes the archive's purges that came from a hub, so that restoring it erases those memories and nothing more. */
export function noteTeamPurgesIn(archive: StoreEngine, target: StoreEngine): void {
  for (const entry of archive.catalog.memories(EVERY_AGENT, { isPurged: true })) {
    if (remainsOf(archive, entry).reach === "memory") notePurgedByTeam(target.storePaths, entry.id);
  }
}
