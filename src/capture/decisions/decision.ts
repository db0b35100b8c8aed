// Whether a subject ended in a decision, and in what words: the turns' own, from where the subject ended.
import { isQuestion, splitSentences } from "../../model/sentences.ts";
import { shorten } from "../../model/text.ts";
import { OUTSIDE_TAG } from "../../model/vocabulary.ts";
import { decisionBody, decisionParts } from "../../recall/decisions/decision-text.ts";
import { shareIn, topicTerms } from "../../recall/episodes/topic-terms.ts";
import { conclusionOf } from "../extract/conclusion.ts";
import { isWorthKeeping, type Turn } from "../extract/episode.ts";
import { sourceKey } from "../extract/finding.ts";
import { isPushback, saysSomething } from "./stance.ts";
import type { Subject } from "./subjects.ts";

/** In characters. A decision is injected whole, so all of it must fit one hook's budget. */
const SIZES = { all: 1700, settled: 1000, afterPlan: 400, rejected: 260, asked: 220 };
/** How many of a sentence's terms the outcome must have, to bear it out. */
const TAKEN_UP = { answer: 2, other: 3 };
/** The share of a sentence's terms that a later correction must have, to replace it. */
const REPLACED = 0.5;
/** An outcome with fewer terms is a remark on the way. */
const LEAST_OUTCOME_TERMS = 5;

const FOUND_CAUSE =
  /\b(?:root cause|caused by|turn(?:s|ed) out|the (?:real |actual )?(?:bug|cause|culprit) (?:is|was))\b|原因/i;
const DECIDED = /\bwe(?:['’]ve| have)? (?:decided|settled|agreed)\b|^(?:decided|decision|settled|agreed):|方針|决定/i;
const CHOSE =
  /\b(?:decided|chose|(?:go|going|went|stay|staying|stick|sticking) with|we(?:['’]ll| will) (?:use|keep))\b/i;
const REASON = /\b(?:because|since|so that)\b|ため|因为/i;
const INSTEAD = /\b(?:instead of|rather than)\b/i;
const ASKS_TO_CHOOSE = /\b(?:should (?:we|i)|shall we|decide|choose|pick)\b|\b(?:which|or)\b[^.?]{0,200}\?/i;

export interface Decision {
  body: string;
  /** When the turn that settled it began. */
  at: string | undefined;
  files: string[];
}

/** What follows outside text waits for review, and so cannot be a revision of what is being served. */
export const decisionKeys = (subject: string): [trusted: string, exposed: string] => [
  sourceKey("decision", subject),
  sourceKey("decision", subject, OUTSIDE_TAG),
];

/** Whether a turn by itself settles something: by a plan, by a cause that it mended, or by a choice with its reason. */
function settles({ plan, asked, conclusion, files }: Turn): boolean {
  if (plan?.why || (files.length > 0 && FOUND_CAUSE.test(conclusion))) return true;
  const sentences = splitSentences(conclusion);
  if ([...splitSentences(asked), ...sentences].some((one) => DECIDED.test(one) && !isQuestion(one))) return true;
  const isReasoned = (at: number): boolean => REASON.test(sentences.slice(at, at + 2).join(" "));
  if ((CHOSE.test(asked) || INSTEAD.test(asked)) && REASON.test(asked)) return true;
  return (
    (ASKS_TO_CHOOSE.test(asked) && isReasoned(0)) || sentences.some((one, at) => CHOSE.test(one) && isReasoned(at))
  );
}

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

/** What was on the table when the user said no. */
function rejectedIn(turns: Turn[]): string[] {
  const refused = turns.filter((_, at) => turns[at + 1]?.stance === "refuses");
  return refused.map(({ offer, conclusion }) => offer || (splitSentences(conclusion)[0] ?? "")).filter(saysSomething);
}

/** What the user said after the opening request that the outcome bears out, and that they have not taken back. */
function standingWords(turns: Turn[], outcome: string): string[] {
  const concluded = new Set(topicTerms(outcome));
  return turns.flatMap(({ told = [], steering = [], offer, stance }, at) => {
    // Refusing a reply that proposed nothing of its own refuses what led to it.
    if (turns[at + 1]?.stance === "refuses" && !offer) return [];
    const corrections = turns.slice(at + 1).flatMap((later) => (isPushback(later.stance) ? (later.told ?? []) : []));
    const corrected = new Set(topicTerms(corrections.join(" ")));
    const needed = isQuestion(turns[at - 1]?.offer ?? "") ? TAKEN_UP.answer : TAKEN_UP.other;
    const isTakenUp = (one: string): boolean => topicTerms(one).filter((term) => concluded.has(term)).length >= needed;
    // A message stands or falls as a whole, since a reason seldom shares words with what it supports.
    const stands = at > 0 && (isPushback(stance) || told.some(isTakenUp));
    return [...(stands ? told : []), ...steering].filter((one) => shareIn(topicTerms(one), corrected) < REPLACED);
  });
}

/** The last turn that may have changed the outcome, and the last that only added to it. */
function endOf(turns: Turn[]): Turn[] {
  const lastPushback = turns.findLastIndex(({ stance }) => isPushback(stance));
  const concluded = turns.filter(
    (turn, at) =>
      at >= lastPushback &&
      isWorthKeeping(turn) &&
      topicTerms(turn.conclusion).length >= (at === lastPushback ? 1 : LEAST_OUTCOME_TERMS),
  );
  const last = concluded.findLastIndex(({ stance, asked }) => stance !== "adds" && asked !== "");
  const [settling, ...added] = concluded.slice(Math.max(last, 0));
  return settling ? [settling, ...added.slice(-1)] : [];
}

/** Undefined if nothing was decided. After a correction that got no conclusion, only the user's words stand. */
export function decisionOf({ turns, isDecided }: Subject): Decision | undefined {
  const end = endOf(turns);
  const planned = turns.findLast(({ plan }) => plan);
  const { title = "", why = "" } = planned?.plan ?? {};
  const size = why ? SIZES.afterPlan : SIZES.settled;
  const outcome = end.map(({ conclusion }) => conclusionOf(conclusion, size / end.length)).join(" ");
  const words = standingWords(turns, outcome);
  const isReversed = turns.some(({ stance, asked }, at) => at > 0 && stance === "refuses" && asked !== "");
  if (!isDecided && !turns.some(settles) && !(outcome && (words.length > 0 || isReversed))) return undefined;
  const isAsPlanned = title !== "" && end[0] === planned;
  const settled = isAsPlanned ? `${title}. ${outcome}` : outcome;
  const rejected = lastFitting(rejectedIn(turns), SIZES.rejected);
  const opening = turns[0]?.opensPlan ? title : shorten(turns[0]?.asked ?? "", SIZES.asked);
  const asked = isAsPlanned && opening === title ? "" : opening;
  const told = lastFitting(words, SIZES.all - [settled, why, rejected, asked].join("").length);
  // What was decided before must not stand as if nobody had objected.
  if (!settled && !told && !(isDecided && rejected)) return undefined;
  return {
    body: decisionBody({ settled, why, told, rejected, asked }),
    at: (end[0] ?? turns.at(-1))?.at,
    files: [...new Set(turns.flatMap(({ files }) => files))],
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
