// Plans undoing a memory's last change, or an edit of its file that was made outside Kedge.
import { ownerOnly } from "../../model/caller.ts";
import { KedgeError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Memory } from "../../model/schemas/memory.ts";
import { shorten } from "../../model/text.ts";
import type { BatchEntry } from "../db/catalog.ts";
import { IRREGULAR, readStoreFile } from "../write/store-files.ts";
import { type HistoryEntry, NO_ROW, readHistory } from "./history.ts";
import type { Current, MemoryPlan } from "./memory-plan.ts";
import { refuseUndoingArrival } from "./move.ts";
import { propose, type Waiting } from "./proposals.ts";
import { findMemory, purgedError } from "./read-verified.ts";
import { redactFile } from "./scrub.ts";

export interface Undone {
  id: string;
  seq: number;
  /** What was reversed. */
  undone: HistoryEntry["action"] | "outside edit";
}

const OUTSIDE_UNDO = "undo a change that was made outside Kedge";

/** The changes still in force. An undo takes one off, so that repeated undos walk back instead of see-sawing. */
export function stillInForce(history: HistoryEntry[]): HistoryEntry[] {
  const inForce: HistoryEntry[] = [];
  for (const change of history) {
    if (change.action === "moved" || change.undoes === NO_ROW) continue;
    // Undoing the creation itself counts as a change, so that one undo too many can be taken back.
    if (change.undoes === undefined || inForce.length === 1) inForce.push(change);
    else inForce.pop();
  }
  return inForce;
}

export const changesInForce = ({ engine, scope }: MemoryPlan, id: string): HistoryEntry[] =>
  stillInForce(readHistory(engine, findMemory(engine, scope, id)));

/** Optional fields are spelled out, so that one which the earlier revision lacked is removed. */
function asChanges(memory: Memory): Partial<Memory> {
  const { key, session, consent, supersedes, superseded_by, extra, paths, guard } = memory;
  return { ...memory, key, session, consent, supersedes, superseded_by, extra, paths, guard };
}

function displaceOutsideEdit({ caller, engine, plan }: MemoryPlan, { path }: Current): void {
  ownerOnly(caller, OUTSIDE_UNDO);
  const found = readStoreFile(engine.storePaths.root, path);
  if (!found) return;
  const clean = found === IRREGULAR ? undefined : redactFile(engine.redact, found);
  plan.displaced.set(path, clean?.kinds.length ? clean.text : undefined);
}

/** Makes active again what `successor` had superseded, except the ids in `kept`. */
export function reinstate(memories: MemoryPlan, successor: Memory, kept: string[]): void {
  for (const id of successor.supersedes ?? []) {
    const old = memories.find(id);
    if (!old || kept.includes(id) || old.forgotten || old.memory.superseded_by !== successor.id) continue;
    const last = changesInForce(memories, id).at(-1);
    memories.revise(old, { status: "active", superseded_by: undefined }, { undoes: last?.seq ?? NO_ROW });
  }
}

/** Taking back the undo of a creation retires again what that undo reinstated. */
function retireAgain(memories: MemoryPlan, successor: Memory): void {
  for (const id of successor.supersedes ?? []) {
    const old = memories.find(id);
    if (!old || old.forgotten || old.memory.status !== "active") continue;
    memories.revise(old, { status: "superseded", superseded_by: successor.id });
  }
}

function lastChanges(memories: MemoryPlan, id: string) {
  const inForce = changesInForce(memories, id);
  const [last, before] = inForce.toReversed();
  if (!last) throw new KedgeError("CONFLICT", `${id} has no change to undo.`, "See `kedge history`.");
  refuseUndoingArrival(memories.engine, findMemory(memories.engine, memories.scope, id), last.seq);
  return { inForce, last, before };
}

/** Proposes an undo, for a caller under review. The proposal says what the memory would be afterwards. */
export function proposeUndo(memories: MemoryPlan, id: string): Undone & Waiting {
  const current = memories.byId(id);
  if (current.purged) throw purgedError(id);
  if (current.withheld) ownerOnly(memories.caller, OUTSIDE_UNDO);
  const { last, before } = lastChanges(memories, id);
  const earlier = before?.action === "forgotten" ? undefined : before?.memory;
  const effect = earlier
    ? `It is then ${earlier.status} and ${earlier.sync_class}, and says:\n${shorten(earlier.body, LIMITS.bodyBytes / 4)}`
    : "It is then forgotten.";
  const text = `Undo the last change to ${id} (${last.action}). ${effect}`;
  const { seq, memory } = propose(memories, current, { act: "undo" }, text);
  return { id, seq, undone: last.action, proposal: memory.id };
}

/** Reverses a memory's last change with a new row. History is never rewritten. */
export function planUndo(memories: MemoryPlan, id: string): Undone {
  const current = memories.byId(id);
  if (current.purged) throw purgedError(id);
  if (current.withheld) displaceOutsideEdit(memories, current);
  if (current.withheld && !current.forgotten) {
    return { id, seq: memories.revise(current, {}, { undoes: NO_ROW }).seq, undone: "outside edit" };
  }

  const { inForce, last, before } = lastChanges(memories, id);
  const extra = { undoes: last.seq };
  if (!before || before.action === "forgotten") {
    // What it had superseded when it was forgotten stays so. Undoing its creation had reinstated all of that.
    const lastRevision =
      before?.undoes === undefined ? inForce.slice(0, -1).findLast(({ memory }) => memory) : undefined;
    reinstate(memories, current.memory, lastRevision?.memory?.supersedes ?? []);
    return { id, seq: memories.forget(id, "undo", extra), undone: last.action };
  }
  if (!before.memory) {
    const remedy = "Restore audit/revisions.sqlite from a backup, or write the text again with `kedge edit`.";
    throw new KedgeError("STORE_DAMAGED", `The earlier revision of ${id} is lost.`, remedy);
  }
  reinstate(memories, current.memory, before.memory.supersedes ?? []);
  if (last.undoes !== undefined) retireAgain(memories, before.memory);
  return { id, seq: memories.revise(current, asChanges(before.memory), extra).seq, undone: last.action };
}

/** Puts a memory back as it was before a batch, be that one of undos. False if it has changed since. */
export function planRevert(memories: MemoryPlan, { id, first_seq, last_seq }: BatchEntry): boolean {
  const current = memories.byId(id);
  const history = readHistory(memories.engine, findMemory(memories.engine, memories.scope, id));
  const last = history.at(-1);
  // An outside edit that was undone is not to be had back.
  if (last?.seq !== last_seq || last.undoes === NO_ROW || current.withheld) return false;
  const before = history.findLast(({ seq }) => seq < first_seq);
  const extra: Record<string, number> = last.undoes === undefined ? { undoes: last_seq } : {};
  if (!before || before.action === "forgotten") memories.forget(id, "undo", extra);
  // A batch that forgot it wrote no revision.
  else memories.revise(current, before.memory ? asChanges(before.memory) : {}, extra);
  return true;
}
