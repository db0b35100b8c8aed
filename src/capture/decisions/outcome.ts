// Where a subject stands after its turns: which turn settled it, what was turned down, and what the user said for it.
import { isQuestion, splitSentences } from "../../model/sentences.ts";
import { droppedNames } from "../../recall/decisions/reversal.ts";
import { shareIn, topicTerms } from "../../recall/episodes/topic-terms.ts";
import { isWorthKeeping, type Turn } from "../extract/episode.ts";
import { asksForChange, asksToMove, isPushback, proposes, reportsChange, saysSomething } from "./stance.ts";

/** How many of a sentence's terms a reply must have, to bear it out. */
const TAKEN_UP = { answer: 2, other: 3 };
/** The share of a sentence's terms that a later correction must have, to replace it. */
const REPLACED = 0.5;
/** A conclusion with fewer terms is a remark on the way. */
const LEAST_TERMS = 5;
/** A prompt of this length says by itself what it is about. */
const REQUEST_CHARS = 80;

const FOUND_CAUSE =
  /\b(?:root cause|caused by|turn(?:s|ed) out|the (?:real |actual )?(?:bug|cause|culprit) (?:is|was))\b|原因/i;
const DECIDED = /\bwe(?:['’]ve| have)? (?:decided|settled|agreed)\b|^(?:decided|decision|settled|agreed):|方針|决定/i;
const CHOSE =
  /\b(?:decided|chose|(?:go|going|went|stay|staying|stick|sticking) with|we(?:['’]ll| will) (?:use|keep)|instead of|rather than)\b/i;
const REASON = /\b(?:because|since|so that)\b|ため|因为/i;
const ASKS_TO_CHOOSE = /\b(?:should (?:we|i)|shall we|decide|choose|pick)\b|\b(?:which|or)\b[^.?]{0,200}\?/i;

const hasEdits = ({ files }: Turn): boolean => files.length > 0;

export const mendsCause = (turn: Turn): boolean => hasEdits(turn) && FOUND_CAUSE.test(turn.conclusion);

/** Whether a turn by itself settles something: by a plan, a cause that it mended, a change of course or a choice. */
function settles(turn: Turn): boolean {
  const { plan, asked, conclusion } = turn;
  if (plan?.why || mendsCause(turn) || (hasEdits(turn) && asksForChange(asked))) return true;
  const sentences = splitSentences(conclusion);
  if ([...splitSentences(asked), ...sentences].some((one) => DECIDED.test(one) && !isQuestion(one))) return true;
  const isReasoned = (at: number): boolean => REASON.test(sentences.slice(at, at + 2).join(" "));
  if (CHOSE.test(asked) && REASON.test(asked)) return true;
  // A summary of edits says "instead of" about every other line.
  const isChoice = (one: string, at: number): boolean => !hasEdits(turn) && CHOSE.test(one) && isReasoned(at);
  return (ASKS_TO_CHOOSE.test(asked) && isReasoned(0)) || (!isQuestion(asked) && sentences.some(isChoice));
}

/** Whether the turn undoes or replaces earlier work, by the user's order or by the agent's own account. */
export const reverses = (turn: Turn): boolean =>
  asksForChange(turn.asked) || asksToMove(turn.asked) || (hasEdits(turn) && reportsChange(turn.conclusion));

/** Moving or dropping something is everyday work, unless an earlier decision had put it there. */
export const mayAmend = (turn: Turn): boolean =>
  hasEdits(turn) && (asksToMove(turn.asked) || droppedNames(turn.asked, turn.conclusion).length > 0);

/** What the agent had advised, with its reason, if the user only said yes and this turn carried it out. */
function adviceTaken(turn: Turn, before: Turn | undefined): string | undefined {
  if (!before || hasEdits(before) || !hasEdits(turn) || turn.asked !== "" || isPushback(turn.stance)) return undefined;
  return splitSentences(before.conclusion).findLast((one) => proposes(one) && REASON.test(one));
}

/** Whether the user took part in deciding: in talk, or with an answer. An order for further work decides nothing. */
function steers(turn: Turn, before: Turn | undefined): boolean {
  const { told = [], steering = [], stance, conclusion, offer = "" } = turn;
  if (steering.length > 0) return true;
  if (!before || stance === "adds" || (hasEdits(turn) && !before.offer)) return false;
  const replied = new Set(topicTerms(`${conclusion} ${offer}`));
  const needed = before.offer ? TAKEN_UP.answer : TAKEN_UP.other;
  return told.some((one) => topicTerms(one).filter((term) => replied.has(term)).length >= needed);
}

export interface Outcome {
  /** The turn with which the subject came up. */
  opening: Turn | undefined;
  /** The last turn that may have changed the outcome, and the last that only added to it. */
  settling: Turn | undefined;
  added: Turn | undefined;
  /** The turn of an approved plan, unless the work has since gone another way. */
  planned: Turn | undefined;
  /** The agent's advice that the settling turn carried out. */
  advice: string | undefined;
  /** The user's words that still stand, and what was on the table when they said no. */
  words: string[];
  rejected: string[];
  /** Whether all this amounts to a decision. */
  isDecided: boolean;
}

/** A turn that edited nothing and ends with a question has only proposed what it says. */
const isProposal = (turn: Turn): boolean => !hasEdits(turn) && isQuestion(turn.offer ?? "");

/** The offer, or what led to an offer such as "Shall I?". */
const refusedIn = ({ offer = "", conclusion }: Turn): string =>
  saysSomething(offer) ? offer : (splitSentences(conclusion)[0] ?? "");

function standingWords(turns: Turn[], isSteering: boolean[], from: number): string[] {
  return turns.flatMap(({ told = [], steering = [], offer }, at) => {
    // Refusing a reply that proposed nothing of its own refuses what led to it.
    if (at < from || (turns[at + 1]?.stance === "refuses" && !offer)) return [];
    const corrections = turns.slice(at + 1).flatMap((later) => (isPushback(later.stance) ? (later.told ?? []) : []));
    const corrected = new Set(topicTerms(corrections.join(" ")));
    const own = [...(at > 0 && isSteering[at] ? told : []), ...steering];
    return own.filter((one) => shareIn(topicTerms(one), corrected) < REPLACED);
  });
}

export function outcomeOf(turns: Turn[]): Outcome {
  const objects = turns.map((turn, at) => at > 0 && (isPushback(turn.stance) || reverses(turn)));
  const isSteering = turns.map((turn, at) => objects[at] || steers(turn, turns[at - 1]));
  const lastObjection = objects.lastIndexOf(true);
  const lastReversal = turns.findLastIndex((turn, at) => at > 0 && reverses(turn));
  const isOpen = (turn: Turn, at: number): boolean => at === turns.length - 1 && isProposal(turn);
  const advice = turns.map((turn, at) => adviceTaken(turn, turns[at - 1]));
  const isDeciding = turns.map((turn, at) => !isOpen(turn, at) && (isSteering[at] || !!advice[at] || settles(turn)));
  const concluded = [...turns.entries()].filter(([at, turn]) => {
    if (at < lastObjection || isOpen(turn, at) || turn.conclusion === "") return false;
    // The answer to "what if …?" says how things could be.
    if (at > 0 && !isDeciding[at] && !hasEdits(turn) && isQuestion(turn.asked)) return false;
    return (
      at === lastObjection ||
      reverses(turn) ||
      (isWorthKeeping(turn) && topicTerms(turn.conclusion).length >= LEAST_TERMS)
    );
  });
  const last = concluded.findLastIndex(([at]) => isDeciding[at]);
  const [settling, ...added] = concluded.slice(Math.max(last, 0)).map(([, turn]) => turn);
  const isRefused = (at: number): boolean => turns[at + 1]?.stance === "refuses";
  const planAt = turns.findLastIndex(({ plan }) => plan);
  const firstWork = turns.findIndex(
    (turn, at) => isDeciding[at] || turn.offer || hasEdits(turn) || !isQuestion(turn.asked),
  );
  const work = turns[firstWork];
  // Questions that were only answered share words with a task that follows, but a full request does not rest on them.
  const standsAlone = work && hasEdits(work) && !isSteering[firstWork] && work.asked.length >= REQUEST_CHARS;
  return {
    opening: standsAlone ? work : turns[0],
    settling,
    added: added.at(-1),
    planned: planAt >= lastReversal && !isRefused(planAt) ? turns[planAt] : undefined,
    advice: settling && advice[turns.indexOf(settling)],
    words: standingWords(turns, isSteering, lastReversal),
    // A reversal may have gone back to what was turned down before it.
    rejected: turns
      .flatMap((turn, at) => (isRefused(at) && at + 1 >= lastReversal ? refusedIn(turn) : []))
      .filter(saysSomething),
    isDecided: turns.some((turn, at) => isDeciding[at] && (!objects[at] || turn.asked !== "")),
  };
}
