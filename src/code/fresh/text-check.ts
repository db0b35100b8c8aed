import type { Anchor } from "../../model/schemas/memory.ts";
import { languageOf } from "../languages/languages.ts";
import { changeSince } from "../sketch.ts";
import type { Source } from "../source.ts";
import { assessRegion, STALE_SHARE } from "./assess.ts";
import type { Redact } from "./evidence.ts";
import { findUnchanged } from "./find-unchanged.ts";
import type { Verdict } from "./verdict.ts";

/** Comments found by pattern can differ a little from the parser's, so a count this near the limit settles nothing. */
const MARGIN = 0.05;

/** Judges an anchor with no parser. Undefined where text alone cannot tell. */
export function checkAsText(anchor: Anchor, source: Source, redact: Redact): Verdict | undefined {
  const { path, whole } = source;
  if (!anchor.symbol) {
    const isClose =
      !anchor.evidence &&
      languageOf(path, whole.code) &&
      Math.abs(changeSince(anchor.sketch ?? "", whole.stream).share - STALE_SHARE) < MARGIN;
    return isClose ? undefined : assessRegion(anchor, path, whole, redact);
  }
  const region = findUnchanged(anchor, source);
  if (!region) return undefined;
  // The head is unchanged, so what rests on it holds.
  const evidence = anchor.evidence?.filter(({ kind }) => kind === "calls" || kind === "uses" || kind === "line");
  const verdict = assessRegion({ ...anchor, evidence, declared: undefined }, path, region, redact);
  return verdict.freshness === "stale" ? undefined : verdict;
}
