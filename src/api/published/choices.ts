// What a member may do to a published memory: mute it, and decide on its guard. All else is done to its file.
import { ownerOnly } from "../../model/caller.ts";
import { KedgeError } from "../../model/errors.ts";
import { changedGuard, includesGuard } from "../../model/guards.ts";
import { instructionOf } from "../../model/rules.ts";
import type { EditInput } from "../../model/schemas/memory.ts";
import {
  choiceRow,
  type Decided,
  entryById,
  guardParts,
  type MemoryEntry,
  type MemoryPlan,
  type Outcome,
  recordedMemory,
  SERVED,
  type StoreEngine,
  textHash,
} from "../../store/index.ts";

/** The published memory with this id, or the store's copy that was retired with its file. */
export function publishedEntry(engine: StoreEngine, id: string): MemoryEntry | undefined {
  const entry = entryById(engine, SERVED, id);
  return entry && (entry.published || (entry.replaced && entry.live)) ? entry : undefined;
}

/** The refusal of an act that only a change to the file can do. */
export function onlyInItsFile({ id, path, published }: MemoryEntry): KedgeError {
  if (!published) {
    const remedy = `\`kedge undo ${id}\` makes it your own again.`;
    return new KedgeError("CONFLICT", `${id} was published, and its file has been deleted or cannot be used.`, remedy);
  }
  const remedy = `Change or delete ${path}, and have that merged. \`kedge forget ${id}\` mutes it on this machine.`;
  return new KedgeError("CONFLICT", `${id} is published, so only a change to its file changes it.`, remedy);
}

export function planMuting({ plan, caller }: MemoryPlan, entry: MemoryEntry): number {
  if (!entry.published || caller.origin !== "owner") throw onlyInItsFile(entry);
  if (!entry.live) throw new KedgeError("CONFLICT", `${entry.id} is muted already.`, "`kedge undo` unmutes it.");
  return plan.record(choiceRow("mute", entry.id, { muted: true }));
}

/** Unmutes a published memory, or takes back the store's copy of one that the team has retired. */
export function planReviving({ plan, caller }: MemoryPlan, entry: MemoryEntry): number {
  ownerOnly(caller, "bring back a published memory");
  if (!entry.published) return plan.record(choiceRow("keep", entry.id, { kept: true }));
  if (entry.live) throw onlyInItsFile(entry);
  return plan.record(choiceRow("unmute", entry.id, { muted: false }));
}

/** Rejecting leaves in force what the owner has agreed to before. */
export function planConsent({ engine, plan }: MemoryPlan, entry: MemoryEntry, decision: "accept" | "reject"): Decided {
  const { id } = entry;
  const offered = entry.published && entry.live ? engine.catalog.published.offered(entry.doc)?.guard : undefined;
  if (!offered)
    throw new KedgeError(
      "CONFLICT",
      `${id} is published, and has no guard to decide on.`,
      "`kedge inbox` lists what waits.",
    );
  const decided = guardParts(offered);
  return {
    id,
    seq: plan.record(choiceRow("guard", id, { decided, ...(decision === "accept" && { accepted: decided }) })),
  };
}

/** The one edit that is the member's own affair: how much of the file's guard is in force here. */
export function planGuardEdit({ engine, plan, caller }: MemoryPlan, id: string, edit: EditInput): number {
  const entry = publishedEntry(engine, id);
  if (!entry) throw new KedgeError("CONFLICT", `${id} has just changed.`, "Try again.");
  const { guard: given, if_hash: _, ...others } = edit;
  const offered = entry.published ? engine.catalog.published.offered(entry.doc)?.guard : undefined;
  const guard = given && offered && changedGuard(recordedMemory(engine, entry).guard, given);
  const isOnlyGuard = given && offered && Object.values(others).every((value) => value === undefined);
  if (!isOnlyGuard || !includesGuard(offered, guard)) throw onlyInItsFile(entry);
  ownerOnly(caller, "change a published guard");
  return plan.record(choiceRow("guard", entry.id, { accepted: guardParts(guard), decided: guardParts(offered) }));
}

export function refuseIfPublished(engine: StoreEngine, id: string | undefined): void {
  const entry = id === undefined ? undefined : publishedEntry(engine, id);
  if (entry) throw onlyInItsFile(entry);
}

/** A key can lead a save to a copy that a file has replaced. What was accepted must be served, so it is taken back. */
export function keepIfReplaced({ engine, plan, caller }: MemoryPlan, { id, memory }: Outcome): void {
  const entry = publishedEntry(engine, id);
  const isServed = entry?.published && entry.live && entry.text_hash === textHash(memory.body);
  const mayRevive = caller.origin === "owner" || instructionOf(memory) === undefined;
  if (entry && !isServed && mayRevive) plan.record(choiceRow("keep", id, { kept: true }));
}
