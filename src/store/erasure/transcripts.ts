import { KedgeError } from "../../model/errors.ts";
import type { MemoryPlan } from "../memory-plan.ts";
import type { Storage } from "../storage.ts";
import { salvageBody } from "../transcripts/body.ts";
import { planExpiry } from "../transcripts/close.ts";
import { type TranscriptEntry, transcriptsWhere } from "../transcripts/entries.ts";
import { decodeTurns } from "../transcripts/turns.ts";
import type { Remains } from "./remains.ts";

/** Of a transcript that cannot be decoded, its bytes are all there is to go by. */
function textsOf(storage: Storage, entry: TranscriptEntry): string[] {
  const { frames, bytes } = salvageBody(storage.site.root, entry);
  try {
    return [...decodeTurns(storage, entry, frames).map(({ content }) => content), bytes.toString()];
  } catch (error) {
    if (!(error instanceof KedgeError)) throw error;
    return [bytes.toString()];
  }
}

/** A transcript that holds purged text expires whole: the ledger has its hash, so no part of it can be changed. */
export function planTranscriptsOut({ storage, plan, actor }: MemoryPlan, { entry, passages }: Remains): string[] {
  const holders = transcriptsWhere(storage.catalog.db, "purged_ms IS NULL").filter((transcript) =>
    textsOf(storage, transcript).some((text) => passages.foundIn(text).length > 0),
  );
  for (const holder of holders) planExpiry(storage, plan, holder, { actor, reason: `purge of ${entry.id}` });
  return holders.map(({ id }) => id);
}
