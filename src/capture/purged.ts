import type { Bars } from "../store/erasure/bars.ts";
import type { SessionProgress } from "./extract.ts";
import type { Finding } from "./finding.ts";

// The write path would refuse purged text, but by then it would have been in the state database.

/** Drops the findings that were purged, and blanks purged sentences in the others. */
export function withoutPurged(bars: Bars, findings: Finding[]): Finding[] {
  return findings.flatMap((finding) => {
    if (bars.hasSource(finding.key) || bars.hasText(finding.body)) return [];
    const body = bars.blank(finding.body);
    if (finding.type === "rule" && body !== finding.body) return [];
    return { ...finding, body, title: finding.title && bars.blank(finding.title) };
  });
}

export function progressWithoutPurged(bars: Bars, { turn, ...progress }: SessionProgress): SessionProgress {
  if (!turn || bars.hasSource(turn.key)) return progress;
  const [asked = "", conclusion = "", beforeComment] = [turn.asked, turn.conclusion, turn.beforeComment ?? ""].map(
    (text) => bars.blank(text),
  );
  return { ...progress, turn: { ...turn, asked, conclusion, beforeComment } };
}
