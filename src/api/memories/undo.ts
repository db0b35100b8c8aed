import { mustPropose, planUndo, proposeUndo, type Undone as Reversed, type Waiting } from "../../store/index.ts";
import type { Request } from "../request.ts";
import { change, type MemoryChangeOptions, underReview } from "./writing.ts";

export interface Undone extends Reversed, Waiting {
  /** Why the request waits for the owner, if it does. */
  review?: string | undefined;
}

export function undo(call: Request, id: string, options?: MemoryChangeOptions): Promise<Undone> {
  const { review, ...request } = underReview(call);
  return change(
    request,
    (memories) =>
      mustPropose(memories, memories.byId(id)) ? { ...proposeUndo(memories, id), review } : planUndo(memories, id),
    options,
  );
}
