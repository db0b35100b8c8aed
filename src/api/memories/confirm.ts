// `store.confirm`: records that memories are still true. Each is anchored afresh, with its text unchanged.
import { nameOf } from "../../code/source.ts";
import { KedgeError } from "../../model/errors.ts";
import type { Anchor, ConfirmInput, Memory } from "../../model/schemas/memory.ts";
import { specOf } from "../../model/text.ts";
import { isPersonal } from "../../store/home/index.ts";
import { planEdit } from "../../store/index.ts";
import type { Request } from "../request.ts";
import { type Confirmed, change, current, describe, type MemoryChangeOptions, underReview } from "./writing.ts";

/** The anchors that were lost. One that followed its code to another file, or narrowed to a symbol, does not count. */
async function droppedAnchors({ workspace }: Request, before: Anchor[], after: Anchor[]): Promise<string[]> {
  const dropped = new Set<string>();
  for (const anchor of before) {
    const { movedTo: path = anchor.path } = await workspace.judgeOf().judgeAnchor(anchor);
    const isSuccessor = (next: Anchor): boolean =>
      next.path === path && (anchor.symbol === undefined || nameOf(next.symbol ?? "") === nameOf(anchor.symbol));
    if (!after.some(isSuccessor)) dropped.add(specOf(anchor));
  }
  return [...dropped];
}

async function anchorsNow({ engine, workspace }: Request, memory: Memory, input: ConfirmInput): Promise<Anchor[]> {
  const { id } = memory;
  if (memory.superseded_by) {
    throw new KedgeError("CONFLICT", `${id} is superseded by ${memory.superseded_by}.`, "Confirm that one instead.");
  }
  const earlier = memory.anchors.filter(({ auto }) => auto || input.anchors === undefined);
  for (const anchor of earlier.filter(({ auto }) => !auto)) {
    const { missing, reason } = await workspace.judgeOf().judgeAnchor(anchor);
    const remedy = "Confirm it with the anchors that it should have now, or supersede or forget it.";
    if (missing) throw new KedgeError("CONFLICT", `${id} cannot be anchored as before: ${reason}.`, remedy);
  }
  // Throws outside a project, where there is no code to confirm the memory against.
  if (!isPersonal(engine.storePaths)) workspace.judgeOf();
  return workspace.anchor(memory, input.anchors, earlier);
}

export async function confirm(
  call: Request,
  ids: string[],
  input: ConfirmInput,
  options?: MemoryChangeOptions,
): Promise<Confirmed[]> {
  const request = underReview(call);
  const edits: { memory: Memory; hash: string; anchors: Anchor[] }[] = [];
  for (const id of ids) {
    const { memory, hash } = await current(request, id);
    edits.push({ memory, hash, anchors: await anchorsNow(request, memory, input) });
  }
  const planned = await change(
    request,
    (memories) =>
      edits.map(({ memory, hash, anchors }) => {
        const outcome = planEdit(memories, memory.id, { anchors, if_hash: hash, isConfirmed: true });
        return { outcome, before: memory.anchors, anchors };
      }),
    options,
  );
  const confirmed: Confirmed[] = [];
  for (const { outcome, before, anchors } of planned) {
    const saved = await describe(request, outcome);
    confirmed.push({ ...saved, dropped_anchors: await droppedAnchors(request, before, anchors) });
  }
  return confirmed;
}
