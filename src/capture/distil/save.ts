import type { Workspace } from "../../code/workspace.ts";
import { isDenial } from "../../model/errors.ts";
import type { Anchor } from "../../model/schemas/memory.ts";
import { sha256Hex } from "../../platform/hash.ts";
import { MemoryPlan, planRemember, type StoreEngine } from "../../store/index.ts";
import { isCurrent } from "./episode-queue.ts";
import type { Proposal } from "./model-proposals.ts";

/** Saves proposals as candidates, and returns the ids of those that are new. */
export async function saveProposals(
  engine: StoreEngine,
  workspace: Workspace,
  proposals: Proposal[],
): Promise<string[]> {
  if (proposals.length === 0) return [];
  const anchored: (Proposal & { anchors: Anchor[] })[] = [];
  for (const proposal of proposals) {
    anchored.push({ ...proposal, anchors: await workspace.anchor({ body: proposal.text }, undefined) });
  }
  return engine.write((plan) => {
    const planners = new Map<string, MemoryPlan>();
    return anchored.flatMap(({ episode, kind, text, evidence, anchors }) => {
      const { id, agent, session } = episode;
      const memories =
        planners.get(agent) ?? new MemoryPlan(engine, plan, { origin: "captured", agent, needsReview: true });
      planners.set(agent, memories);
      // A passage gives one memory, so that a second reading neither rewords it nor brings back a rejected one.
      const key = `distilled/${id}/${sha256Hex(evidence).slice(0, 12)}`;
      if (memories.idOfKey(key) || !isCurrent(engine, episode)) return [];
      const body = `${text}\n\nEvidence, from ${id}:\n> ${evidence}`;
      const request = { key, kind, body, session, tags: ["distilled"], anchors, hasGivenAnchors: false };
      try {
        return plan.attempt(() => planRemember(memories, request)).id;
      } catch (error) {
        // Failing the batch would have the same answer paid for again.
        if (!isDenial(error)) throw error;
        engine.log.error(`A distilled memory was refused. ${error.message}`);
        return [];
      }
    });
  });
}
