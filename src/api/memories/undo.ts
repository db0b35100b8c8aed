import { KedgeError } from "../../model/errors.ts";
import {
  type MemoryPlan,
  mustPropose,
  planUndo,
  proposeUndo,
  type Undone as Reversed,
  type Waiting,
} from "../../store/index.ts";
import { planReviving, publishedEntry } from "../published/choices.ts";
import type { Request } from "../request.ts";
import { change, type MemoryChangeOptions, underReview } from "./writing.ts";

export interface Undone extends Reversed, Waiting {
  /** Why the request waits for the owner, if it does. */
  review?: string | undefined;
}

/** A pin is no revision, so whoever meant to take one back would lose the memory instead. A correction inherits its pin. */
function undoUnlessPinned(memories: MemoryPlan, id: string): Undone {
  const isCorrection = !!memories.byId(id).memory.supersedes?.length;
  const undone = planUndo(memories, id);
  if (undone.undone !== "created" || isCorrection || !memories.engine.catalog.pins(id)[0]?.version) return undone;
  const remedy = `\`kedge unpin ${id}\` takes back the pin, and \`kedge forget ${id}\` the memory.`;
  throw new KedgeError("CONFLICT", `${id} is pinned, and undoing its creation would forget it.`, remedy);
}

export function undo(call: Request, ids: string[], options?: MemoryChangeOptions): Promise<Undone[]> {
  const { review, ...request } = underReview(call);
  const planOne = (memories: MemoryPlan, id: string): Undone => {
    const entry = publishedEntry(request.engine, id);
    if (entry) return { id, seq: planReviving(memories, entry), undone: "forgotten" };
    const current = memories.byId(id);
    // Undoing its successor, earlier in this plan, has brought it back already.
    if (current.seq > request.engine.witness.tip.seq) return { id, seq: current.seq, undone: "superseded" };
    return mustPropose(memories, current) ? { ...proposeUndo(memories, id), review } : undoUnlessPinned(memories, id);
  };
  return change(request, (memories) => ids.map((id) => planOne(memories, id)), options);
}
