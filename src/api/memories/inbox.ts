import { ownerOnly } from "../../model/caller.ts";
import {
  type Decided,
  type MemoryEntry,
  type MemoryFilter,
  type MemoryPlan,
  planAcceptance,
  planRejection,
} from "../../store/index.ts";
import { planConsent, publishedEntry } from "../published/choices.ts";
import { type Request, scopeOf } from "../request.ts";
import { type MemoryView, viewOf } from "./memory-view.ts";
import { change, type MemoryChangeOptions } from "./writing.ts";

/** The candidates, and the rules on which a guard waits, oldest first. */
export async function listCandidates(request: Request): Promise<MemoryView[]> {
  const waiting = (filter: MemoryFilter): MemoryEntry[] => request.engine.catalog.memories(scopeOf(request), filter);
  const entries = [...waiting({ status: "candidate" }), ...waiting({ has: "proposed_guard" })];
  const views: MemoryView[] = [];
  for (const entry of entries.sort((a, b) => a.doc - b.doc)) views.push(await viewOf(request, entry));
  return views;
}

/** Decides all of them or none. */
export async function decide(
  request: Request,
  decision: "accept" | "reject",
  ids: string[],
  options?: MemoryChangeOptions,
): Promise<Decided[]> {
  ownerOnly(request.caller, `${decision} a candidate`);
  const plan = decision === "accept" ? planAcceptance : planRejection;
  const planOne = (memories: MemoryPlan, id: string): Decided => {
    const entry = publishedEntry(memories.engine, id);
    return entry ? planConsent(memories, entry, decision) : plan(memories, id);
  };
  return change(request, (memories) => ids.map((id) => planOne(memories, id)), options);
}
