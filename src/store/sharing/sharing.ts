import { ownerOnly } from "../../model/caller.ts";
import type { Memory } from "../../model/schemas/memory.ts";
import type { Settings } from "../../model/settings.ts";
import type { Kind } from "../../model/vocabulary.ts";
import { EVERY_AGENT } from "../db/memory-filter.ts";
import type { StorePaths } from "../home/store-paths.ts";
import { readHistory } from "../memories/history.ts";
import { parseMemory } from "../memories/memory-file.ts";
import type { MemoryPlan } from "../memories/memory-plan.ts";
import type { EngineParts } from "../write/engine-parts.ts";
import { holdBack, idsHeldBack, release } from "./held-back.ts";
import { readMembership } from "./membership.ts";
import { refuseUnlessAuthor } from "./team-author.ts";

/** Kinds that say more about a session or a person than about the code. They leave only if they are named. */
export const PERSONAL_KINDS: Kind[] = ["episode", "person"];

/** Whether a new memory may leave this machine, if its writer did not say. */
export function isSharedByDefault(
  { share_kinds, share_captured }: Settings,
  { kind, origin, classification }: Pick<Memory, "kind" | "origin" | "classification">,
  replaced: Memory | undefined,
): boolean {
  if (classification === "restricted") return false;
  if (origin === "captured") return share_captured && (share_kinds.includes(kind) || !PERSONAL_KINDS.includes(kind));
  return replaced ? replaced.sync_class === "shareable" : share_kinds.includes(kind);
}

/** The memories whose last revision is readable and shareable, forgotten and withheld ones included. */
export function* shareableMemories(engine: EngineParts): Generator<{ doc: number; memory: Memory }> {
  for (const page of engine.catalog.pagesOfMemories(EVERY_AGENT, { isPurged: false })) {
    for (const { doc, hash, path } of page) {
      const content = engine.contentOf(hash, path);
      const memory = content && parseMemory(content);
      if (memory?.sync_class === "shareable") yield { doc, memory };
    }
  }
}

export function countServed({ catalog }: EngineParts, ids: string[]): number {
  return catalog.count(EVERY_AGENT, { id: ids, status: "active" });
}

/** The memory, marked private if it is held back, so that a successor does not inherit its sharing. */
export const unlessHeldBack = (storePaths: StorePaths, memory: Memory | undefined): Memory | undefined =>
  memory && idsHeldBack(storePaths).has(memory.id) ? { ...memory, sync_class: "private" } : memory;

/** The hub's project that the next sync sends this memory to, if any. */
export const destinationOf = (
  storePaths: StorePaths,
  { id, sync_class }: Pick<Memory, "id" | "sync_class">,
): string | undefined =>
  sync_class === "shareable" && !idsHeldBack(storePaths).has(id) ? readMembership(storePaths)?.project : undefined;

/** For an edit or a save that says whether to share. Returns whether that needs a revision, even though no field changes. */
export function planSharing({ engine, plan, caller }: MemoryPlan, memory: Memory, share: boolean | undefined): boolean {
  if (share === false && memory.sync_class === "shareable") refuseUnlessAuthor(engine, "unshare", memory);
  if (!share || !idsHeldBack(engine.storePaths).has(memory.id)) return false;
  ownerOnly(caller, "share a memory from an earlier team or an archive");
  plan.beforeRows.push(() => release(engine.storePaths, [memory.id]));
  return true;
}

/**
 * Holds back an archive's shareable memories, since it does not say which team they were for. Call it before they are
 * restored.
 */
export function holdBackRestored(target: EngineParts, archive: EngineParts): void {
  const isKnown = ({ id, rev }: Memory): boolean => {
    const entry = target.catalog.memoryById(id);
    return entry !== undefined && readHistory(target, entry).some(({ memory }) => memory?.rev === rev);
  };
  const ids: string[] = [];
  // One at a time, since an archive's memories together can take hundreds of megabytes.
  for (const { memory } of shareableMemories(archive)) if (!isKnown(memory)) ids.push(memory.id);
  holdBack(target.storePaths, ids);
}
