import { KedgeError } from "../model/errors.ts";
import type { Current, MemoryPlan } from "./memory-plan.ts";

export interface Decided {
  id: string;
  seq: number;
}

function candidate(memories: MemoryPlan, id: string): Current {
  const current = memories.byId(id);
  if (!current.forgotten && current.memory.status === "candidate") return current;
  const status = current.forgotten ? "forgotten" : current.memory.status;
  throw new KedgeError("CONFLICT", `${id} is not a candidate: it is ${status}.`, "`kedge inbox` lists the candidates.");
}

/** Makes a candidate active. Only now does it replace what it supersedes, whose key it takes over. */
export function planApproval(memories: MemoryPlan, id: string): Decided {
  const current = candidate(memories, id);
  let { key } = current.memory;
  for (const old of (current.memory.supersedes ?? []).map((other) => memories.byId(other))) {
    if (old.forgotten || old.memory.status !== "active") continue;
    memories.revise(old, { status: "superseded", superseded_by: id, ...(key === undefined && { key: undefined }) });
    key ??= old.memory.key;
  }
  return { id, seq: memories.revise(current, { status: "active", key }).seq };
}

/** A rejected candidate is forgotten, which also keeps capture from bringing it back. */
export function planRejection(memories: MemoryPlan, id: string): Decided {
  candidate(memories, id);
  return { id, seq: memories.forget(id, "rejected") };
}
