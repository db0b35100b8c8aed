import type { MemoryPlan } from "../../store/memory-plan.ts";

/**
 * Forgets what an earlier import took from a note that no longer says it. `said` are the ids of what it says now.
 * A memory that has been rewritten here is this store's own, and stays. Returns how many were forgotten.
 */
export function planSweep(memories: MemoryPlan, noteKey: string, said: Set<string>): number {
  // "/" is the character after the "." that follows a note's key in the keys of its parts.
  const condition = "m.key >= ? AND m.key < ? AND m.status = 'active' AND m.origin = ?";
  const { catalog } = memories.storage;
  const entries = catalog.memories(memories.scope, condition, noteKey, `${noteKey}/`, memories.caller.origin);
  const outdated = entries.filter(({ id }) => !said.has(id) && !memories.caller.needsReview);
  for (const { id } of outdated) memories.forget(id, "no longer in the source that it was imported from");
  return outdated.length;
}
