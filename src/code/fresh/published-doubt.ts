import type { Memory } from "../../model/schemas/memory.ts";
import type { Verdict } from "./verdict.ts";

export type Doubt = NonNullable<NonNullable<Memory["published"]>["doubt"]>;

/** For a published claim that fails now, in a clone too shallow to show whether it ever held. */
export const doubtVerdict = ({ reason, isCertain }: Doubt): Verdict =>
  isCertain
    ? { freshness: "stale", reason }
    : { freshness: "unknown", reason: `${reason}, and this clone is too shallow to show whether it ever was` };
