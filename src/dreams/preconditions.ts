import { posix } from "node:path";
import type { Proposal } from "../model/schemas/dream.ts";
import { readVerified, type StoreEngine } from "../store/index.ts";

export const idOfPath = (path: string): string => posix.basename(path, ".md");

/** What has changed since a proposal was made, if anything has. Going by the `ledger` alone reads no file. */
export function unmetPrecondition(engine: StoreEngine, proposal: Proposal, by: "ledger" | "files"): string | undefined {
  for (const [path, hash] of Object.entries(proposal.precondition_body_hashes)) {
    const file = engine.catalog.files.at(path);
    if (file?.hash !== hash) return `${idOfPath(path)} has changed`;
    if (!file.live) return `${idOfPath(path)} has been forgotten`;
    const doubt = by === "files" ? readVerified(engine, file).doubt : undefined;
    if (doubt) return `${idOfPath(path)} is withheld, as ${doubt}`;
  }
  return undefined;
}
