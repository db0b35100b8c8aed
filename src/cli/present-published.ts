// Formats what `status`, `init` and a search with no store say of the published memories.
import { type PublishedStatus, problemText } from "../api/published/status.ts";
import { oneLine, plural } from "../model/text.ts";
import { lines, someOf } from "./present.ts";

const SHOWN = 10;

const counted = ({ rules, memories }: PublishedStatus): string =>
  `${plural(rules, "rule")} and ${plural(memories - rules, "other memory", "other memories")}`;

export const publishedRow = (status: PublishedStatus): string =>
  status.branch
    ? `${counted(status)}, from ${status.branch}${status.muted > 0 ? `; ${status.muted} muted` : ""}`
    : "none served";

export function proposedText({ proposed, branch }: PublishedStatus): string | false {
  const rows = proposed.map(
    (one) => `${one.change.padEnd(7)}  ${one.file}  (${one.branch ? `on ${one.branch}` : "not committed"})`,
  );
  return (
    rows.length > 0 &&
    lines(`Proposed, and not served until on ${branch ?? "the integration branch"}:`, ...someOf(rows, SHOWN))
  );
}

export function publishedWarnings({ reason, problems }: PublishedStatus): string[] {
  const named = problems.slice(0, SHOWN).map((problem) => oneLine(problemText(problem)));
  return [
    ...(reason ? [`No published memory is served. ${reason}`] : []),
    ...named,
    ...(problems.length > SHOWN
      ? [`${problems.length - SHOWN} more published files have problems: see \`kedge check\`.`]
      : []),
  ];
}

export const broughtText = (status: PublishedStatus): string =>
  lines(
    status.memories > 0 &&
      `This repository brings ${counted(status)}, from .kedge/ on ${status.branch}. Your agents get them: see \`kedge list\`.`,
    status.waiting_guards > 0 &&
      `${plural(status.waiting_guards, "guard of theirs stops", "guards of theirs stop")} nothing until you accept in \`kedge inbox\`.`,
    ...publishedWarnings(status),
  );
