import { KedgeError } from "../model/errors.ts";
import type { Diff, Proposal } from "../model/schemas/dream.ts";
import { APPLIED_OP, type Current, type MemoryPlan } from "../store/index.ts";
import { combined } from "./combine.ts";
import { idOfPath, unmetPrecondition } from "./preconditions.ts";

export interface DreamApplied {
  dream_id: string;
  /** The chosen proposals, as in the dream's file. */
  proposals: Proposal[];
  applied: string[];
  /** The proposals that had been applied before, and were left alone. */
  skipped: string[];
}

type Subjects = [Current, ...Current[]];

/** How to apply each kind of proposal. Each returns the path of the memory that it made, if it made one. */
const OPERATIONS: Record<
  Proposal["op"],
  (memories: MemoryPlan, subjects: Subjects, proposal: Proposal) => string | undefined
> = {
  stale(memories, subjects) {
    for (const { memory } of subjects) memories.forget(memory.id, "retired by a dream");
    return undefined;
  },
  merge(memories, subjects) {
    const [kept] = subjects;
    const all = subjects.map(({ memory }) => memory);
    memories.revise(kept, combined(all, all.slice(1)));
    for (const { id } of all.slice(1)) memories.forget(id, `merged into ${kept.memory.id}`, { merged_into: kept.path });
    return undefined;
  },
  // The new memory keeps its source's kind and author, because those decide when it is served.
  new(memories, subjects, { input_session_ids }) {
    const all = subjects.map(({ memory }) => memory);
    const { id: _id, rev: _rev, parents: _parents, updated_at: _at, ...fields } = subjects[0].memory;
    const { extra, ...labels } = combined(all, all);
    const made = memories.create({
      ...fields,
      ...labels,
      supersedes: all.map(({ id }) => id),
      extra: { ...extra, recurred_in: input_session_ids },
    });
    for (const subject of subjects) memories.revise(subject, { status: "superseded", superseded_by: made.memory.id });
    return made.path;
  },
  verify(memories, [subject]) {
    memories.revise(subject, { extra: { ...subject.memory.extra, last_verified_at: memories.plan.now } });
    return undefined;
  },
};

function choose({ dream_id, proposals }: Diff, ids: string[] | undefined): Proposal[] {
  const known = new Set(proposals.map(({ proposal_id }) => proposal_id));
  const unknown = ids?.find((id) => !known.has(id));
  if (unknown) {
    const remedy = "See `kedge dream show`. For a proposal of an earlier dream, name that dream too.";
    throw new KedgeError("NOT_FOUND", `Dream ${dream_id} has no proposal ${unknown}.`, remedy);
  }
  const wanted = ids ? new Set(ids) : known;
  return proposals.filter(({ proposal_id }) => wanted.has(proposal_id));
}

/** Checks every hash of every chosen proposal, then plans them all as one batch. */
export function planApply(memories: MemoryPlan, diff: Diff, ids: string[] | undefined): DreamApplied {
  const { engine, plan, actor, caller } = memories;
  const { dream_id } = diff;
  const proposals = choose(diff, ids);
  const done = engine.catalog.dreams.appliedProposals(dream_id);
  const due = proposals.filter(({ proposal_id }) => !done.has(proposal_id));
  for (const proposal of due) {
    const broken = unmetPrecondition(engine, proposal, "files");
    if (!broken) continue;
    const message = `${proposal.proposal_id} no longer fits: ${broken}. Nothing was applied.`;
    throw new KedgeError("PRECONDITION_FAILED", message, "Leave that proposal out, or run `kedge dream` again.");
  }
  for (const proposal of due) {
    const { proposal_id, op, paths } = proposal;
    const marked = memories.as(caller, { dream_id, proposal_id });
    const made = OPERATIONS[op](marked, paths.map((path) => marked.byId(idOfPath(path))) as Subjects, proposal);
    const extra = { dream_id, proposal_id, proposal_op: op, affected_paths: made ? [...paths, made] : paths };
    plan.record({ actor, op: APPLIED_OP, path: paths[0] ?? "", content_sha256: "", extra });
  }
  const idsOf = (some: Proposal[]): string[] => some.map(({ proposal_id }) => proposal_id);
  return { dream_id, proposals, applied: idsOf(due), skipped: idsOf(proposals).filter((id) => done.has(id)) };
}
