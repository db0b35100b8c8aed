// Keeps purged text out of capture. The store would refuse it too, but only after it had been in the state database.
import type { PurgeBlocklist } from "../../store/erasure/index.ts";
import type { SessionProgress } from "./extractor.ts";
import type { Finding } from "./finding.ts";

/** Drops the findings that were purged, and blanks purged sentences in the others. */
export function withoutPurged(blocklist: PurgeBlocklist, findings: Finding[]): Finding[] {
  return findings.flatMap((finding) => {
    if (blocklist.hasSource(finding.key) || blocklist.hasText(finding.body)) return [];
    const body = blocklist.blank(finding.body);
    if (finding.type === "rule" && body !== finding.body) return [];
    return { ...finding, body, title: finding.title && blocklist.blank(finding.title) };
  });
}

export function progressWithoutPurged(
  blocklist: PurgeBlocklist,
  { turn, ...progress }: SessionProgress,
): SessionProgress {
  if (!turn || blocklist.hasSource(turn.key)) return progress;
  const [asked = "", conclusion = "", beforeComment] = [turn.asked, turn.conclusion, turn.beforeComment ?? ""].map(
    (text) => blocklist.blank(text),
  );
  return { ...progress, turn: { ...turn, asked, conclusion, beforeComment } };
}
