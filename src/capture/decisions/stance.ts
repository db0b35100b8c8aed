// What passes between user and agent: what the one offers, what the other states, and whether that turns the offer down.
import { isQuestion, splitSentences } from "../../model/sentences.ts";
import { oneLine, shorten } from "../../model/text.ts";
import { changesMind } from "../../recall/decisions/reversal.ts";
import { topicTerms } from "../../recall/episodes/topic-terms.ts";
import { withoutBold, withoutCode } from "../extract/conclusion.ts";

/** `refuses` turns the reply down, `corrects` changes part of it, and `adds` leaves it standing. */
export type Stance = "refuses" | "corrects" | "adds";

const FILLER = /^(?:(?:ok|okay|hmm{1,4}|ah{1,3}|oh|well|so|sorry|right|great|good|thanks|please)\b\W{1,4}){1,3}/i;
const REFUSES =
  /^(?:(?:no|nope|nah)\b(?! (?:worries|problem|need|rush))|not (?:that|like)|do(?:n['’]t| not)\b(?! (?:forget|worry|bother))|(?:leave|keep) (?:it|that|things) as|I['’]d rather not|scra(?:p|tch) that|on second thought|change of plan|we(?:['’]ve)? (?:already )?tried|(?:that|this|it) (?:won['’]t|will not|can['’]t) work|(?:revert|undo) (?:that|this|it)|いや|いいえ|不要|不对|不行)/i;
const CORRECTS = /^(?:actually|but|wait|careful|almost|not quite|(?:that|this|it)(?:['’]s| is) (?:not|wrong))\b/i;
const ADDS = /^(?:also|and|now|next|then|add)\b/i;
const IN_PLACE_OF = /\b(?:instead|rather than|after all|changed my mind)\b/i;

const ASKS_FOR_CHANGE =
  /\b(?:no longer|after all|instead(?! of)|go back to|let['’]?s use|revert|switch\b.{0,60}\bto(?! (?:the |a )?\S{0,80} ?branch| main)|migrate\b.{0,80}\b(?:to|into|out of)|replace\b.{0,80}\bwith)\b/i;
const ASKS_TO_MOVE = /\bmove\b.{0,80}\b(?:to|into|out of)\b/i;
const REPORTS_CHANGE = /\b(?:I was wrong|switched (?:\S+ ){0,4}(?:to|from)|reverted)\b/i;

/** What the user asks of the agent at that moment, as opposed to what they know or want of the code. */
const ERRAND =
  /^(?:(?:ok|okay|yes|now|also|and|so|then|please),? ){0,3}(?:(?:can|could) (?:you|we)|commit|push|run|check|look|try|go ahead|ship)\b|^[/@!]|https?:|:$/i;
/** People often leave out the question mark. */
const ASKS = /^(?:why|(?:how|what|where|which) (?:is|are|was|do|does|did|can|would|about))\b/i;
const PROPOSAL = /\bI(?:['’](?:ll|d)| will| would| suggest| recommend| propose)\b/;
/** With fewer terms, a sentence is a remark about the moment. */
const LEAST_TERMS = 3;
const LONGEST_SENTENCE = 400;
const LONGEST_QUESTION = 200;
const MOST_STATEMENTS = 8;
const REPLY_END_CHARS = 1200;

export const saysSomething = (sentence: string): boolean =>
  sentence.length <= LONGEST_SENTENCE && topicTerms(sentence).length >= LEAST_TERMS;

/** Those of the user's sentences that are neither errands nor questions. */
export const statementsAmong = (typed: string[]): string[] =>
  typed
    .filter((one) => saysSomething(one) && !isQuestion(one) && !ASKS.test(one) && !ERRAND.test(one))
    .slice(0, MOST_STATEMENTS);

/** The user's answer with its question, unless it only lets the agent go on. */
export function answered(question: string, answer: string): string[] {
  const asked = splitSentences(question).findLast(isQuestion) ?? question;
  const said = `${shorten(oneLine(asked), LONGEST_QUESTION)} → ${shorten(oneLine(answer), LONGEST_SENTENCE)}`;
  return topicTerms(asked).length >= 2 && topicTerms(answer).length > 0 ? [said] : [];
}

/** The question or proposal among a reply's last two sentences. Empty if it ends with neither. */
export function offerIn(reply: string): string {
  const last = splitSentences(withoutCode(reply).slice(-REPLY_END_CHARS)).slice(-2);
  const offer = last.findLast((one) => one.length <= LONGEST_SENTENCE && (isQuestion(one) || PROPOSAL.test(one)));
  return withoutBold(oneLine(offer ?? ""));
}

/** People say it in their first words. Undefined if the message does not say. */
export function stanceOf([first = "", second = ""]: string[]): Stance | undefined {
  const opening = first.replace(FILLER, "") || second;
  if (REFUSES.test(opening)) return "refuses";
  if (IN_PLACE_OF.test(opening) && !isQuestion(opening)) return /^actually/i.test(opening) ? "refuses" : "corrects";
  if (CORRECTS.test(opening)) return "corrects";
  return ADDS.test(opening) && !/\bbut\b/i.test(opening) ? "adds" : undefined;
}

export const isPushback = (stance: Stance | undefined): boolean => stance === "refuses" || stance === "corrects";

const statementsIn = (prompt: string): string[] => splitSentences(prompt).filter((one) => !isQuestion(one));

export const asksForChange = (prompt: string): boolean =>
  statementsIn(prompt).some((one) => ASKS_FOR_CHANGE.test(one) || changesMind(one));

export const asksToMove = (prompt: string): boolean => statementsIn(prompt).some((one) => ASKS_TO_MOVE.test(one));

export const proposes = (sentence: string): boolean => PROPOSAL.test(sentence);

export const reportsChange = (reply: string): boolean => REPORTS_CHANGE.test(reply);
