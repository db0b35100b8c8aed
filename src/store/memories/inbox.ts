// Plans accepting or rejecting a candidate, which is a new memory or a proposed act that waits for the owner.
import { KedgeError } from "../../model/errors.ts";
import type { Memory, ProposedAct } from "../../model/schemas/memory.ts";
import { OUTSIDE_TAG } from "../../model/vocabulary.ts";
import { revisionOf } from "./edit.ts";
import type { Current, MemoryPlan } from "./memory-plan.ts";
import { changesFromTeam, hasChangedSince, reasonToForget, targetsOf } from "./proposals.ts";
import { planUndo } from "./undo.ts";

export interface Decided {
  id: string;
  seq: number;
}

/** Whether accepting this memory would make it the owner's own rule. A teammate's preference stays theirs. */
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

function refuseOutdated(memories: MemoryPlan, waiting: Memory): void {
  for (const id of targetsOf(waiting)) {
    const now = memories.find(id);
    if (!now || now.purged || !hasChangedSince(waiting, now)) continue;
    const remedy = `Reject ${waiting.id}. If you still want what it proposes, do that yourself.`;
    throw new KedgeError("CONFLICT", `${id} has changed since ${waiting.id} was proposed.`, remedy);
  }
}

function planLabels(memories: MemoryPlan, target: Current, waiting: Memory, proposal: ProposedAct): number {
  if (proposal.from_team) return memories.revise(target, changesFromTeam(target.memory, waiting)).seq;
  const { fields = [], sync_class } = proposal;
  const values = Object.fromEntries(fields.map((field) => [field, waiting[field]]));
  const edit = { ...values, share: sync_class && sync_class === "shareable", isConfirmed: true };
  // A new title is its writer's, but a preference that the owner accepts is their own.
  const isRule = waiting.kind === "preference" && target.memory.origin !== "team";
  const writer = isRule ? memories : memories.as({ origin: waiting.origin, agent: waiting.agent });
  return memories.revise(target, revisionOf(writer, target.memory, edit)).seq;
}

function planSuperseding(
  memories: MemoryPlan,
  target: Current,
  _waiting: Memory,
  { id, by = "" }: ProposedAct,
): number {
  const successor = memories.byId(by);
  if (successor.forgotten || successor.memory.status !== "active") {
    throw new KedgeError("CONFLICT", `${by} is not served, so it cannot replace ${id}.`, "Reject the proposal.");
  }
  memories.revise(successor, { supersedes: [...new Set([...(successor.memory.supersedes ?? []), id])] });
  return memories.revise(target, { status: "superseded", superseded_by: by }).seq;
}

/** How to apply each proposed act. Each returns the seq of the row that changes the memory. */
const ACTS: Record<ProposedAct["act"], typeof planLabels> = {
  forget: (memories, { memory }, waiting) => memories.forget(memory.id, reasonToForget(waiting)),
  undo: (memories, { memory }) => planUndo(memories, memory.id).seq,
  edit: planLabels,
  confirm: planLabels,
  supersede: planSuperseding,
};

function planProposedAct(memories: MemoryPlan, { memory }: Current, proposal: ProposedAct): Decided {
  refuseOutdated(memories, memory);
  const seq = ACTS[proposal.act](memories, memories.byId(proposal.id), memory, proposal);
  memories.forget(memory.id, `applied to ${proposal.id}`);
  return { id: memory.id, seq };
}

const hasProposedGuard = ({ forgotten, memory }: Current): boolean =>
  !forgotten && memory.status === "active" && memory.extra?.proposed_guard !== undefined;

/** Settles a guard that waits on a rule. The rule's words, and whose they are, stay as they were. */
function planProposedGuard(memories: MemoryPlan, rule: Current, guard: Memory["guard"]): Decided {
  const { id, extra } = rule.memory;
  return { id, seq: memories.revise(rule, { guard, extra: { ...extra, proposed_guard: undefined } }).seq };
}

/**
 * Applies a proposed act, or makes a candidate active. An accepted preference becomes the owner's own rule. Only now
 * does the candidate replace what it supersedes, and take over its key.
 */
export function planAcceptance(memories: MemoryPlan, id: string): Decided {
  const found = memories.byId(id);
  if (hasProposedGuard(found)) return planProposedGuard(memories, found, found.memory.extra?.proposed_guard);
  const proposal = found.memory.extra?.proposal;
  if (proposal) return planProposedAct(memories, candidate(memories, id), proposal);
  const { kind, origin, status } = found.memory;
  // Only the origin changes, so the team is sent nothing.
  if (kind === "preference" && origin === "team" && status === "active" && !found.forgotten)
    return { id, seq: memories.revise(found, { origin: "owner" }).seq };
  const becomesRule = !found.forgotten && awaitsOwner(found.memory);
  const current = becomesRule ? found : candidate(memories, id);
  refuseOutdated(memories, current.memory);
  const { conflict_of, replaced_revs, ...extra } = current.memory.extra ?? {};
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
    ...((conflict_of || replaced_revs) && { extra }),
    ...(becomesRule && { origin: "owner" as const, tags: current.memory.tags.filter((tag) => tag !== OUTSIDE_TAG) }),
  };
  return { id, seq: memories.revise(current, { ...changes, status: "active" }).seq };
}

/** A rejected candidate is forgotten, which also keeps capture from bringing it back. */
export function planRejection(memories: MemoryPlan, id: string): Decided {
  const found = memories.byId(id);
  if (hasProposedGuard(found)) return planProposedGuard(memories, found, found.memory.guard);
  candidate(memories, id);
  return { id, seq: memories.forget(id, "rejected") };
}
