import type { Memory } from "../../model/schemas/memory.ts";
import type { Verdict } from "./verdict.ts";

export type Doubt = NonNullable<NonNullable<Memory["published"]>["doubt"]>;

/** For a published claim that fails now, in a clone too shallow to show whether it ever held. A stale verdict says more. */
export function withDoubt(verdict: Verdict, doubt: Doubt | undefined): Verdict {
  if (!doubt || verdict.freshness === "stale") return verdict;
  const { reason, isCertain } = doubt;
  return isCertain
    ? { freshness: "stale", reason }
    : { freshness: "unknown", reason: `${reason}, and this clone is too shallow to show whether it ever was` };
}
