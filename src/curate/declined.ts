import type { Diff, Proposal } from "../model/dream-schemas.ts";
import { systemCode } from "../model/errors.ts";
import { appliedProposals, type DreamEntry, dreamsWithUndone } from "../store/dreams.ts";
import type { Storage } from "../store/storage.ts";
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

function declinedIn({ site, catalog }: Storage, entry: DreamEntry): string[] {
  const diff = diffIfSound(site.root, entry);
  if (!diff) return [];
  const states = appliedProposals(catalog.db, entry.dream_id);
  const undone = diff.proposals.filter(({ proposal_id }) => states.get(proposal_id) === "undone");
  return Object.entries(diff.metrics.detectors).flatMap(([detector, ids]) => {
    const own = new Set(ids);
    return undone.filter(({ proposal_id }) => own.has(proposal_id)).map((proposal) => gistOf(detector, proposal));
  });
}

/** The gists of the proposals that the owner has undone. For use inside a read. */
export function declinedProposals(storage: Storage): Set<string> {
  return new Set(dreamsWithUndone(storage.catalog.db).flatMap((entry) => declinedIn(storage, entry)));
}
