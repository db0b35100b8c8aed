import { KedgeError } from "../model/errors.ts";
import { changesInForce, type MemoryPlan, planUndo, UNDONE_OP } from "../store/index.ts";
import { idOfPath } from "./preconditions.ts";

export interface DreamUndone {
  /** The proposals that were reversed. */
  undone: string[];
  /** The memories that this changed. */
  memories: string[];
}

/** False where the owner has already undone this memory's part by hand. */
function isInForce(memories: MemoryPlan, id: string, proposalId: string): boolean {
  const { purged, withheld } = memories.byId(id);
  const inForce = purged ? [] : changesInForce(memories, id);
  const at = inForce.findIndex(({ proposal_id }) => proposal_id === proposalId);
  const last = inForce.at(-1);
  if (at < 0 || (last?.action === "forgotten" && last.undoes === inForce[at]?.seq)) return false;
  if (at === inForce.length - 1 && !withheld) return true;
  const remedy = `Undo that change first, with \`kedge undo ${id}\`, or undo the other proposals by their ids.`;
  throw new KedgeError("CONFLICT", `${id} has changed since ${proposalId} was applied. Nothing was undone.`, remedy);
}

/** Reverses one applied proposal, or all of a dream's, with new rows. */
export function planDreamUndo(memories: MemoryPlan, id: string): DreamUndone {
  const { engine, plan, actor } = memories;
  const proposals = engine.catalog.dreams.proposalsInForce(id);
  if (proposals.length === 0) {
    throw new KedgeError("NOT_FOUND", `Nothing that ${id} applied is in force.`, "See `kedge dream list`.");
  }
  const changed: string[] = [];
  for (const { dream_id, proposal_id, paths } of proposals) {
    const ids = paths.map(idOfPath).filter((one) => isInForce(memories, one, proposal_id));
    for (const one of ids) changed.push(planUndo(memories, one).id);
    const extra = { dream_id, proposal_id, affected_paths: paths };
    plan.record({ actor, op: UNDONE_OP, path: paths[0] ?? "", content_sha256: "", extra });
  }
  return { undone: proposals.map(({ proposal_id }) => proposal_id), memories: changed };
}
