// A batch is one change to many memories. Its rows carry its id, so that one command can take all of it back.
import { join } from "node:path";
import { readWorkTree } from "../../code/published/folder.ts";
import { pathsById } from "../../code/published/format.ts";
import { ownerOnly } from "../../model/caller.ts";
import { KedgeError } from "../../model/errors.ts";
import { lazy } from "../../model/lazy.ts";
import { readIfPresent } from "../../platform/durable.ts";
import { sha256Hex } from "../../platform/hash.ts";
import { removeFile } from "../../platform/os/held-files.ts";
import { decodeLines } from "../../platform/text.ts";
import { type BatchEntry, choiceRow, type MemoryPlan, newBatchId, planRevert } from "../../store/index.ts";
import { change, underReview, type WriteOptions } from "../memories/writing.ts";
import { publishedEntry } from "../published/choices.ts";
import type { Request } from "../request.ts";
import { type Places, readIn } from "./places.ts";
import { type Act, inAllOrNone } from "./writes.ts";

/** `batch` is what `undoBatch` takes. A dry run has none. */
export type Batched<Result> = Result & { batch?: string };

export interface Reverted {
  id: string;
  /** False if it has changed since, and was left as it is. */
  reverted: boolean;
}

export function asBatch<Result extends object>(act: Act<Result>): Act<Batched<Result>> {
  const batch = newBatchId();
  return async (request, ids, options) =>
    (await act({ ...request, batch }, ids, options)).map((one) => (options.dryRun ? one : { ...one, batch }));
}

/** For each of the owner's choices about a published memory, the one that takes it back. */
const OPPOSITES = {
  "published.mute": ["unmute", "muted", false],
  "published.unmute": ["mute", "muted", true],
  "published.keep": ["keep", "kept", false],
} as const;

function revert(call: Request, batch: string, top: string, options: WriteOptions): Promise<Reverted[]> {
  const request = underReview(call);
  const { engine } = request;
  const files = lazy(() => pathsById(readWorkTree(top)));
  const planOne = (memories: MemoryPlan, entry: BatchEntry): boolean => {
    const { id, op } = entry;
    if (!op.startsWith("published.")) return planRevert(memories, entry);
    ownerOnly(request.caller, "take back a choice about a published memory");
    const choice = engine.catalog.published.choice(id);
    if (op in OPPOSITES) {
      const [act, field, value] = OPPOSITES[op as keyof typeof OPPOSITES];
      return choice[field] !== value && memories.plan.record(choiceRow(act, id, { [field]: value })) > 0;
    }
    // A file that was edited since, or has been merged, is no longer Kedge's to delete.
    const file = join(top, files().get(id) ?? "");
    const bytes = files().has(id) && !publishedEntry(engine, id) && readIfPresent(file);
    if (!bytes || sha256Hex(decodeLines(bytes) ?? "") !== choice.file_sha256) return false;
    memories.plan.afterRows.push(() => removeFile(file));
    return true;
  };
  const planAll = (memories: MemoryPlan) =>
    engine.catalog.batch(batch).map((entry) => ({ id: entry.id, reverted: planOne(memories, entry) }));
  return change(request, planAll, options);
}

export async function undoBatch(
  places: Places,
  batch: string,
  top: string,
  options: WriteOptions,
): Promise<Reverted[]> {
  const has = ({ engine }: Request): boolean => engine.catalog.batch(batch).length > 0;
  const involved = [
    ...((await readIn(places.own, has, options)) ? [places.own] : []),
    ...((await places.besideOwn(has, options)) ? [places.at(places.personalPaths.root)] : []),
  ];
  if (involved.length === 0)
    throw new KedgeError("NOT_FOUND", `${batch} changed nothing here.`, "Run this in the project where it was made.");
  const results = await inAllOrNone(involved, options, (place, dryRun) =>
    place.call((request) => revert(request, batch, top, { dryRun }), { dryRun }),
  );
  return results.flat();
}
