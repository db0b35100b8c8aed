// Words a subject's decision, in the turns' own sentences.
import { shorten } from "../../model/text.ts";
import { OUTSIDE_TAG } from "../../model/vocabulary.ts";
import { decisionBody, decisionParts } from "../../recall/decisions/decision-text.ts";
import { withoutRuleMarks } from "../../recall/episodes/episode-text.ts";
import { conclusionOf } from "../extract/conclusion.ts";
import { sourceKey } from "../extract/finding.ts";
import { mayAmend, outcomeOf } from "./outcome.ts";
import type { Subject } from "./subjects.ts";

/** In characters. A decision is injected whole, so all of it must fit one hook's budget. */
const SIZES = { all: 1700, settled: 1000, afterPlan: 400, since: 300, rejected: 260, asked: 220 };

export interface Decision {
  body: string;
  /** When the turn that settled it began. */
  at: string | undefined;
  files: string[];
  /** It is a decision only if it amends an earlier one, which only the store can tell. */
  onlyIfAmends: boolean;
}

/** What follows outside text waits for review, and so cannot be a revision of what is being served. */
export const decisionKeys = (subject: string): [trusted: string, exposed: string] => [
  sourceKey("decision", subject),
  sourceKey("decision", subject, OUTSIDE_TAG),
];

/** The last of `texts` that fit in `size` characters, in their order. */
function lastFitting(texts: string[], size: number): string {
  let room = size;
  const kept = [...new Set(texts)].toReversed().filter((text) => {
    const fits = text.length < room;
    if (fits) room -= text.length + 1;
    return fits;
  });
  return kept.toReversed().join(" ");
}

/** A list shows a memory's first sentence, so one as short as "Fixed." runs on into the next. */
const runOn = (text: string): string => text.replace(/^([^.!?。！？]{1,24})(?:[.!] |[。！] ?)(?=\S)/, "$1; ");

/** Undefined if nothing was decided. After a correction that got no conclusion, only the user's words stand. */
export function decisionOf(subject: Subject): Decision | undefined {
  const { turns } = subject;
  const { opening: first, settling, added, planned, words, isDecided, ...outcome } = outcomeOf(turns);
  const onlyIfAmends = !isDecided && !subject.isDecided;
  if (onlyIfAmends && !turns.some(mayAmend)) return undefined;
  const { title = "", why = outcome.advice ?? "" } = planned?.plan ?? {};
  const conclusion = conclusionOf(settling?.conclusion ?? "", why ? SIZES.afterPlan : SIZES.settled);
  const isAsPlanned = title !== "" && settling === planned;
  const settled = isAsPlanned ? `${title}. ${conclusion}` : runOn(conclusion);
  const since = conclusionOf(added?.conclusion ?? "", SIZES.since);
  const rejected = lastFitting(outcome.rejected, SIZES.rejected);
  const opening = first?.opensPlan
    ? (first.plan?.title ?? "")
    : shorten(withoutRuleMarks(first?.asked ?? ""), SIZES.asked);
  const asked = isAsPlanned && opening === title ? "" : opening;
  const told = lastFitting(words, SIZES.all - [settled, since, why, rejected, asked].join("").length);
  if (!settled && !why && !told && !rejected) return undefined;
  return {
    body: decisionBody({ settled, since, why, told, rejected, asked }),
    at: (settling ?? turns.at(-1))?.at,
    files: [...new Set(turns.flatMap(({ files }) => files))],
    onlyIfAmends,
  };
}

/** A rule is a memory of its own: left here, it would still be served after being corrected or forgotten. */
export function decisionWithoutRules(body: string, rules: string[]): string {
  const without = (text: string): string => rules.reduce((rest, rule) => rest.replace(rule, ""), text).trim();
  const parts = decisionParts(body);
  const told = without(parts.told);
  // The rule was all that made it a decision.
  if (told === "" && parts.told !== "" && parts.why === "") return "";
  return decisionBody({ ...parts, told, asked: without(parts.asked) });
}
