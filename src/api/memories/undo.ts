import { mustPropose, planUndo, proposeUndo, type Undone as Reversed, type Waiting } from "../../store/index.ts";
import { planReviving } from "../published/choices.ts";
import type { Request } from "../request.ts";
import { change, changePublished, type MemoryChangeOptions, underReview } from "./writing.ts";

export interface Undone extends Reversed, Waiting {
  /** Why the request waits for the owner, if it does. */
  review?: string | undefined;
}

export async function undo(call: Request, id: string, options?: MemoryChangeOptions): Promise<Undone> {
  const seq = await changePublished(call, id, planReviving, options);
  if (seq !== undefined) return { id, seq, undone: "forgotten" };
  const { review, ...request } = underReview(call);
  return change(
    request,
    (memories) =>
      mustPropose(memories, memories.byId(id)) ? { ...proposeUndo(memories, id), review } : planUndo(memories, id),
    options,
  );
}
