import { KedgeError } from "../model/errors.ts";
import type { Memory } from "../model/schemas.ts";
import { OUTSIDE_TAG } from "../model/vocabulary.ts";
import type { Current, MemoryPlan } from "./memory-plan.ts";

export interface Decided {
  id: string;
  seq: number;
}

/** Whether it is a preference that accepting would make the owner's own rule. A teammate's stays theirs. */
export const awaitsOwner = ({ kind, origin, status }: Memory): boolean =>
  kind === "preference" && origin !== "owner" && origin !== "team" && status !== "superseded";

function candidate(memories: MemoryPlan, id: string): Current {
  const current = memories.byId(id);
  if (!current.forgotten && current.memory.status === "candidate") return current;
  const status = current.forgotten ? "forgotten" : current.memory.status;
  throw new KedgeError("CONFLICT", `${id} is not a candidate: it is ${status}.`, "`kedge inbox` lists the candidates.");
}

/** The losing edit of a conflict, once chosen, becomes the memory's next revision. */
function planChosenEdit(memories: MemoryPlan, copy: Memory, original: Current): Decided {
  const { title, body, tags, anchors, agent, origin } = copy;
  const extra = { ...original.memory.extra, shared_by: copy.extra?.shared_by, last_verified_at: undefined };
  const { seq } = memories.revise(original, { title, body, tags, anchors, agent, origin, extra });
  memories.forget(copy.id, `accepted as ${original.memory.id}`);
  return { id: copy.id, seq };
}

/**
 * Makes a candidate active, and all the words of a preference the owner's rule.
 * Only now does it replace what it supersedes, whose key it takes over.
 */
export function planAcceptance(memories: MemoryPlan, id: string): Decided {
  const found = memories.byId(id);
  const becomesRule = !found.forgotten && awaitsOwner(found.memory);
  const current = becomesRule ? found : candidate(memories, id);
  const { conflict_of, ...extra } = current.memory.extra ?? {};
  const original = conflict_of && memories.find(conflict_of);
  // Private words must not leave by way of a memory that is shared.
  if (original && !original.purged && original.memory.sync_class === current.memory.sync_class) {
    return planChosenEdit(memories, current.memory, original);
  }
  let { key } = current.memory;
  for (const old of (current.memory.supersedes ?? []).map((other) => memories.find(other))) {
    if (!old || old.forgotten || old.memory.status !== "active") continue;
    memories.revise(old, { status: "superseded", superseded_by: id, ...(key === undefined && { key: undefined }) });
    key ??= old.memory.key;
  }
  const changes = {
    key,
    ...(conflict_of && { extra }),
    ...(becomesRule && { origin: "owner" as const, tags: current.memory.tags.filter((tag) => tag !== OUTSIDE_TAG) }),
  };
  return { id, seq: memories.revise(current, { ...changes, status: "active" }).seq };
}

/** A rejected candidate is forgotten, which also keeps capture from bringing it back. */
export function planRejection(memories: MemoryPlan, id: string): Decided {
  candidate(memories, id);
  return { id, seq: memories.forget(id, "rejected") };
}
