import { KedgeError } from "../../model/errors.ts";
import type { StoreEngine } from "../engine.ts";
import type { MemoryPlan } from "../memories/memory-plan.ts";
import { salvageBody } from "../transcripts/body.ts";
import { planExpiry } from "../transcripts/close.ts";
import type { TranscriptEntry } from "../transcripts/entries.ts";
import { decodeTurns } from "../transcripts/turns.ts";
import type { Remains } from "./remains.ts";

/** Of a transcript that cannot be decoded, its bytes are all there is to go by. */
function textsOf(engine: StoreEngine, entry: TranscriptEntry): string[] {
  const { frames, bytes } = salvageBody(engine.storePaths.root, entry);
  try {
    return [...decodeTurns(engine, entry, frames).map(({ content }) => content), bytes.toString()];
  } catch (error) {
    if (!(error instanceof KedgeError)) throw error;
    return [bytes.toString()];
  }
}

/** A transcript that holds purged text expires whole: the ledger has its hash, so no part of it can be changed. */
export function planTranscriptsOut({ engine, plan, actor }: MemoryPlan, { entry, passages }: Remains): string[] {
  const holders = engine.catalog.transcripts
    .kept()
    .filter((transcript) => textsOf(engine, transcript).some((text) => passages.foundIn(text).length > 0));
  for (const holder of holders) planExpiry(engine, plan, holder, { actor, reason: `purge of ${entry.id}` });
  return holders.map(({ id }) => id);
}
