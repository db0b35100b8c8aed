// Keeps purged text out of capture. The store would refuse it too, but only after it had been in the state database.
import type { PurgeBlocklist } from "../../store/erasure/index.ts";
import { withTurnsThat } from "../decisions/subjects.ts";
import type { Turn } from "./episode.ts";
import type { SessionProgress } from "./extractor.ts";
import type { Finding } from "./finding.ts";

/** Drops the findings that were purged, and blanks purged sentences in the others. */
export function withoutPurged(blocklist: PurgeBlocklist, findings: Finding[]): Finding[] {
  return findings.flatMap((finding) => {
    const sources = [finding.key, ...(finding.turns ?? [])];
    if (sources.some((key) => blocklist.hasSource(key)) || blocklist.hasText(finding.body)) return [];
    const body = blocklist.blank(finding.body);
    if (finding.type === "rule" && body !== finding.body) return [];
    return { ...finding, body, title: finding.title && blocklist.blank(finding.title) };
  });
}

export function progressWithoutPurged(blocklist: PurgeBlocklist, progress: SessionProgress): SessionProgress {
  const isKept = ({ key }: Turn): boolean => !blocklist.hasSource(key);
  const turns = {
    turn: [progress.turn].find((turn) => turn && isKept(turn)),
    subjects: withTurnsThat(progress.subjects, isKept),
  };
  const blanked = JSON.stringify(turns, (_, part) => (typeof part === "string" ? blocklist.blank(part) : part));
  return { ...progress, turn: undefined, ...JSON.parse(blanked) };
}
