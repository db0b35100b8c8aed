import type { Anchor } from "../../model/schemas/memory.ts";
import type { Freshness } from "../../model/vocabulary.ts";
import { isProjectWide } from "./claim-lines.ts";

export interface Verdict {
  freshness: Freshness;
  reason: string | null;
  /** The file or symbol is not at that path, so it may have moved. */
  missing?: boolean;
  /** A hook could not tell without a parser or git. It withholds such a memory as if it were stale. */
  unsettled?: boolean;
  /** Why a commit's history does not hold the code. With `unmerged` that is an answer, and not a failure to look. */
  notInHistory?: "unmerged" | "shallow" | "unreadable";
  /** Where it is now, if it has moved. */
  movedTo?: string;
  /** The same, if the text names it by its old path. */
  moved_to?: string;
  /** For a cached verdict that rests on other files than the anchor's: the work tree's stamp at the time. */
  stamp?: string;
  /** What is true in place of a claim's name or value. */
  correction?: string | undefined;
}

/** The words between a path and a branch, in the reason for a file that has yet to be merged. */
export const ONLY_ON_BRANCH = " is only on the branch ";

export const FRESH: Verdict = { freshness: "fresh", reason: null };
export const UNANCHORED: Verdict = { freshness: "unanchored", reason: null };

/** Whether a text is false as it is written: its claim fails, or its code has moved from where it says. */
export const isBroken = ({ freshness, moved_to }: ShownVerdict): boolean =>
  freshness === "stale" || moved_to !== undefined;

const SEVERITY: Record<Freshness, number> = { unanchored: 0, fresh: 1, drifted: 2, unknown: 3, stale: 4 };

/** Of two equally bad verdicts, the one with a reason ranks higher, since it tells the reader more. */
const severity = ({ freshness, reason, unsettled, moved_to }: Verdict): number =>
  SEVERITY[freshness] + (reason ? 0.1 : 0) + (moved_to ? 0.05 : 0) - (unsettled ? 0.2 : 0);

export const bestOf = (verdicts: Verdict[]): Verdict | undefined =>
  verdicts.toSorted((a, b) => severity(a) - severity(b))[0];

/** A memory is as doubtful as its worst anchor. Of anchors that are alternatives for one name, the best counts. */
export function combine(anchors: Pick<Anchor, "group" | "path" | "formerly">[], verdicts: Verdict[]): Verdict {
  const counted = verdicts.map((verdict, index) => {
    const { group, path, formerly } = anchors[index] ?? {};
    // The text's readers must still be told where its path has gone.
    if (formerly && verdict.freshness === "fresh" && !verdict.reason)
      return { ...verdict, reason: `${formerly} is now ${path}` };
    return group === undefined
      ? verdict
      : (bestOf(verdicts.filter((_, other) => anchors[other]?.group === group)) ?? verdict);
  });
  return counted.reduce((worst, verdict) => (severity(verdict) > severity(worst) ? verdict : worst), UNANCHORED);
}

export const subjectOf = ({ symbol }: Anchor, path: string): string => (symbol ? `\`${symbol}\` in ${path}` : path);

/** Whether the words that named the old path, if any did, name the new one too, as a file's bare name does. */
function stillFits({ spelling, path: old }: Anchor, path: string): boolean {
  if (spelling === undefined) return true;
  const name = spelling.replace(/^\.?\/|\/$/g, "");
  return (name !== old || !spelling.includes("/")) && `/${path}`.endsWith(`/${name}`);
}

export function moved(anchor: Anchor, path: string, verdict: Verdict): Verdict {
  if (isProjectWide(anchor)) return verdict;
  const note = anchor.symbol
    ? `\`${anchor.symbol}\` has moved from ${anchor.path} to ${path}`
    : `${anchor.path} is now ${path}`;
  const found = { ...verdict, movedTo: path, reason: verdict.reason ? `${note}, and ${verdict.reason}` : note };
  if (stillFits(anchor, path)) return found;
  return { ...found, freshness: verdict.freshness === "fresh" ? "drifted" : verdict.freshness, moved_to: path };
}

/** What a caller is told of a verdict. */
export interface ShownVerdict {
  freshness: Freshness;
  reason: string | null;
  /** The new path of something that the text names by its old one. */
  moved_to?: string;
}

export const shownVerdict = ({ freshness, reason, moved_to }: ShownVerdict): ShownVerdict => ({
  freshness,
  reason,
  ...(moved_to && { moved_to }),
});
