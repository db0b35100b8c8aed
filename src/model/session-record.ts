import type { Memory } from "./schemas/memory.ts";

type Origins = Pick<Memory, "kind" | "origin" | "extra">;

/** Whether capture made it from a session's turns, and nobody has reworded it since. */
export const isCapturedDecision = ({ origin, extra }: Origins): boolean =>
  origin === "captured" && extra?.turns !== undefined;

/** A session's own words, which nobody chose to save. */
export const isSessionRecord = (memory: Origins): boolean =>
  (memory.kind === "episode" && memory.origin === "captured") || isCapturedDecision(memory);
