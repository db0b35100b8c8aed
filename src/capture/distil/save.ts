import type { Workspace } from "../../code/workspace.ts";
import { sha256Hex } from "../../ledger/hash.ts";
import { isDenial } from "../../model/errors.ts";
import type { Anchor } from "../../model/schemas.ts";
import { MemoryPlan } from "../../store/memory-plan.ts";
import { planRemember } from "../../store/remember.ts";
import type { Storage } from "../../store/storage.ts";
import type { Proposal } from "./proposals.ts";
import { isCurrent } from "./queue.ts";

/** Saves proposals as candidates, and returns the ids of those that are new. */
export async function saveProposals(storage: Storage, workspace: Workspace, proposals: Proposal[]): Promise<string[]> {
  if (proposals.length === 0) return [];
  const anchored: (Proposal & { anchors: Anchor[] })[] = [];
  for (const proposal of proposals) {
    anchored.push({ ...proposal, anchors: await workspace.anchor({ body: proposal.text }, undefined) });
  }
  return storage.write((plan) => {
    const planners = new Map<string, MemoryPlan>();
    return anchored.flatMap(({ episode, kind, text, evidence, anchors }) => {
      const { id, agent, session } = episode;
      const memories =
        planners.get(agent) ?? new MemoryPlan(storage, plan, { origin: "captured", agent, needsReview: true });
      planners.set(agent, memories);
      // A passage gives one memory, so that a second reading neither rewords it nor brings back a rejected one.
      const key = `distilled/${id}/${sha256Hex(evidence).slice(0, 12)}`;
      if (memories.idOfKey(key) || !isCurrent(storage, episode)) return [];
      const body = `${text}\n\nEvidence, from ${id}:\n> ${evidence}`;
      const request = { key, kind, body, session, tags: ["distilled"], anchors, hasGivenAnchors: false };
      try {
        return plan.attempt(() => planRemember(memories, request)).id;
      } catch (error) {
        // Failing the batch would have the same answer paid for again.
        if (!isDenial(error)) throw error;
        storage.log.error(`A distilled memory was refused. ${error.message}`);
        return [];
      }
    });
  });
}
