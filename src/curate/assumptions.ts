import { posix } from "node:path";
import type { Proposal } from "../model/dream-schemas.ts";
import type { Storage } from "../store/storage.ts";
import { vouch } from "../store/vouch.ts";

export const idOfPath = (path: string): string => posix.basename(path, ".md");

/** What has moved since a proposal was made, if anything has. Going by the `ledger` alone reads no file. */
export function brokenAssumption(storage: Storage, proposal: Proposal, by: "ledger" | "files"): string | undefined {
  for (const [path, hash] of Object.entries(proposal.precondition_body_hashes)) {
    const file = storage.catalog.file(path);
    if (file?.hash !== hash) return `${idOfPath(path)} has changed`;
    if (!file.live) return `${idOfPath(path)} has been forgotten`;
    const doubt = by === "files" ? vouch(storage, file).doubt : undefined;
    if (doubt) return `${idOfPath(path)} is withheld, as ${doubt}`;
  }
  return undefined;
}
