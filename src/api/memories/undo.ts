import { KedgeError } from "../../model/errors.ts";
import {
  type Current,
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

/** A pin is no revision, so undoing "the last change" would take back the one before it. */
function refuseIfJustPinned({ engine }: MemoryPlan, { memory, forgotten, withheld }: Current): void {
  const [pin] = engine.catalog.pins(memory.id);
  if (!pin?.version || forgotten || withheld || memory.status !== "active" || pin.at_ms < Date.parse(memory.updated_at))
    return;
  const remedy = `\`kedge unpin ${memory.id}\` takes that back, and \`undo\` then the change before it.`;
  throw new KedgeError("CONFLICT", `The last change to ${memory.id} is its pin.`, remedy);
}

export function undo(call: Request, ids: string[], options?: MemoryChangeOptions): Promise<Undone[]> {
  const { review, ...request } = underReview(call);
  const planOne = (memories: MemoryPlan, id: string): Undone => {
    const entry = publishedEntry(request.engine, id);
    if (entry) return { id, seq: planReviving(memories, entry), undone: "forgotten" };
    const current = memories.byId(id);
    // Undoing its successor, earlier in this plan, has brought it back already.
    if (current.seq > request.engine.witness.tip.seq) return { id, seq: current.seq, undone: "superseded" };
    refuseIfJustPinned(memories, current);
    return mustPropose(memories, current) ? { ...proposeUndo(memories, id), review } : planUndo(memories, id);
  };
  return change(request, (memories) => ids.map((id) => planOne(memories, id)), options);
}
