// `store.pin` and `store.unpin`.
import { KedgeError } from "../../model/errors.ts";
import { instructionOf } from "../../model/rules.ts";
import type { Memory } from "../../model/schemas/memory.ts";
import { findMemory, pinOf, planPins, planUnpin, readVerified, recordedMemory, SERVED } from "../../store/index.ts";
import type { Request } from "../request.ts";
import { change, type MemoryChangeOptions } from "./writing.ts";

export interface Pinned {
  id: string;
  outcome: "pinned" | "unpinned" | "unchanged";
  /** Why it is stale, which keeps it out of briefings though it is pinned. */
  stale?: string;
}

export async function pin(request: Request, ids: string[], options?: MemoryChangeOptions): Promise<Pinned[]> {
  const { engine, workspace } = request;
  const find = (id: string): [Memory, string] => {
    const entry = findMemory(engine, SERVED, id);
    const { doubt } = readVerified(engine, entry);
    if (doubt) throw new KedgeError("OUTSIDE_EDIT", `${id} is withheld: ${doubt}.`, "See `kedge review`.");
    const memory = recordedMemory(engine, entry);
    const status = entry.replaced ? "forgotten" : entry.status;
    return [{ ...memory, status }, entry.published ? memory.rev : entry.hash];
  };
  const planned = await change(
    request,
    ({ plan }) => {
      const wanted = ids.map(find);
      planPins(engine, plan, wanted);
      return wanted.map(([memory]) => ({ memory, isNew: pinOf(engine, memory) !== "pinned" }));
    },
    options,
  );
  const pinned: Pinned[] = [];
  for (const { memory, isNew } of planned) {
    const { freshness, reason } = await workspace.verdictOf(memory);
    const stale = freshness === "stale" && !instructionOf(memory) && reason;
    pinned.push({ id: memory.id, outcome: isNew ? "pinned" : "unchanged", ...(stale && { stale }) });
  }
  return pinned;
}

export function unpin(request: Request, ids: string[], options?: MemoryChangeOptions): Promise<Pinned[]> {
  return change(
    request,
    ({ engine, plan }) =>
      ids.map((id): Pinned => {
        findMemory(engine, SERVED, id);
        return { id, outcome: planUnpin(engine, plan, id) ? "unpinned" : "unchanged" };
      }),
    options,
  );
}
