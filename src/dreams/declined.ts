import { systemCode } from "../model/errors.ts";
import type { Diff, Proposal } from "../model/schemas/dream.ts";
import type { DreamEntry } from "../store/db/dream-rows.ts";
import type { StoreEngine } from "../store/engine.ts";
import { readDiff } from "./diff-file.ts";

/** Equal where one detector proposes the same for the same memories. Undoing changes their hashes, so those cannot say. */
export const gistOf = (detector: string, { precondition_body_hashes, content_preview }: Proposal): string =>
  JSON.stringify([detector, Object.keys(precondition_body_hashes).sort(), content_preview]);

/** A purge removes the file of a dream that quotes the memory, and one that was edited is not believed. */
function diffIfSound(root: string, entry: DreamEntry): Diff | undefined {
  try {
    return readDiff(root, entry);
  } catch (error) {
    if (["NOT_FOUND", "OUTSIDE_EDIT"].includes(systemCode(error))) return undefined;
    throw error;
  }
}

function declinedIn({ storePaths, catalog }: StoreEngine, entry: DreamEntry): string[] {
  const diff = diffIfSound(storePaths.root, entry);
  if (!diff) return [];
  const states = catalog.dreams.appliedProposals(entry.dream_id);
  const undone = diff.proposals.filter(({ proposal_id }) => states.get(proposal_id) === "undone");
  return Object.entries(diff.metrics.detectors).flatMap(([detector, ids]) => {
    const own = new Set(ids);
    return undone.filter(({ proposal_id }) => own.has(proposal_id)).map((proposal) => gistOf(detector, proposal));
  });
}

/** The gists of the proposals that the owner has undone. For use inside a read. */
export function declinedProposals(engine: StoreEngine): Set<string> {
  return new Set(engine.catalog.dreams.withUndoneProposals().flatMap((entry) => declinedIn(engine, entry)));
}
