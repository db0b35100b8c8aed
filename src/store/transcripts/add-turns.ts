import { KedgeError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import type { StoreEngine } from "../engine.ts";
import type { Plan } from "../write/plan.ts";
import { appendToBody, readBody, sizeOfBody } from "./body.ts";
import type { TranscriptEntry } from "./transcript-rows.ts";
import { damagedTranscript, encodeTurn, keyOf, type NewTurn } from "./turns.ts";

/** How many whole turns an open transcript has, and where they end. */
export function extentOf(root: string, entry: TranscriptEntry): Pick<TranscriptEntry, "turns" | "bytes"> {
  const size = sizeOfBody(root, entry) ?? 0;
  if (size === entry.bytes) return entry;
  if (size < entry.bytes) throw damagedTranscript(entry, "turns are missing from its file");
  const { frames, bytes } = readBody(root, entry);
  return { turns: frames.length, bytes: bytes.length };
}

export function refuseIfEnded({ id, ended_ms }: TranscriptEntry): void {
  if (ended_ms === null) return;
  throw new KedgeError("CONFLICT", `The transcript ${id} has ended.`, "Begin another with `kedge transcript start`.");
}

/** Plans adding turns, which adds no ledger row. Returns the number of the first turn. */
export function planTurns(
  engine: StoreEngine,
  plan: Plan,
  entry: TranscriptEntry,
  actor: string,
  added: NewTurn[],
): number {
  const { storePaths, catalog } = engine;
  refuseIfEnded(entry);
  plan.access.enforce(actor, entry.path, "put");
  const { turns, bytes } = extentOf(storePaths.root, entry);
  const key = keyOf(engine, entry);
  const frames = Buffer.concat(added.map((turn, index) => encodeTurn(entry, key, turns + index, turn)));
  const size = bytes + frames.length;
  if (size > LIMITS.transcriptBytes) {
    const message = `The transcript ${entry.id} would be over the limit of ${LIMITS.transcriptBytes / 2 ** 20} MiB.`;
    throw new KedgeError("TOO_LARGE", message, "End it, and start another.");
  }
  plan.afterRows.push(() => {
    appendToBody(storePaths.root, entry, bytes, frames);
    catalog.db.run("UPDATE transcripts SET turns = ?, bytes = ? WHERE id = ?", turns + added.length, size, entry.id);
  });
  return turns;
}
