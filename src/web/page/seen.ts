import type { Seen } from "../../model/schemas/memory.ts";
import type { Candidate } from "../memory-page.ts";
import type { RequestOf } from "../routes.ts";

/** What a decision says about the memory that it was made on. */
export const seenOf = ({ id, hash, status }: Seen): Seen => ({ id, hash, status });

export const rejectionOf = (candidates: Candidate[]): RequestOf<"inbox/reject"> => ({
  candidates: candidates.map(({ memory }) => seenOf(memory)),
});

export const acceptanceOf = (candidates: Candidate[]): RequestOf<"inbox/accept"> => ({
  ...rejectionOf(candidates),
  affected: candidates.flatMap(({ affected }) => affected.map(seenOf)),
});

/** Whether a decision on one would be a decision on the other. */
export const isSameSubject = (one: Candidate, other: Candidate): boolean =>
  JSON.stringify(acceptanceOf([one])) === JSON.stringify(acceptanceOf([other]));
