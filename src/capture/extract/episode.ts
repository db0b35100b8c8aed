// Whether a turn leaves an episode, and in what words.
import type { PromptSource } from "../../model/hook-event.ts";
import { isQuestion, splitSentences } from "../../model/sentences.ts";
import { oneLine, shorten } from "../../model/text.ts";
import { episodeBody, episodeParts, RULE } from "../../recall/episodes/episode-text.ts";
import { topicTerms } from "../../recall/episodes/topic-terms.ts";
import type { PlanContext } from "../decisions/plan-context.ts";
import type { Stance } from "../decisions/stance.ts";
import { concludes, conclusionOf } from "./conclusion.ts";

const ASKED_CHARS = 500;
const CONCLUSION_CHARS = 1000;
/** A reply that follows outside text is kept whole, as far as a memory can hold it. */
const WHOLE_REPLY_CHARS = 16_000;
const SHORT_ANSWER_CHARS = 20;
const FULL_ANSWER_CHARS = 200;
const CODE = "[code]";
const SAVES_WORK = /\bgit (?:commit|push|merge|tag)\b|\bgh pr (?:create|merge)\b/;

export interface Turn {
  key: string;
  at: string | undefined;
  asked: string;
  conclusion: string;
  /** What had been concluded when the user typed a comment, which the answer to that must not replace. */
  beforeComment?: string | undefined;
  files: string[];
  /** The turn committed, pushed or opened a pull request. */
  savesWork?: boolean;
  hasRule?: boolean;
  isAfterOutsideText?: boolean;
  /** What the user stated in the prompt, and how that stands to the reply before. */
  told?: string[];
  stance?: Stance | undefined;
  /** The user's answers to the agent's questions, and their corrections while it worked. */
  steering?: string[];
  /** The question or proposal with which the agent ended. */
  offer?: string;
  /** The plan that the user approved, and whether it came as the prompt. */
  plan?: PlanContext | undefined;
  opensPlan?: boolean;
}

export const savesWork = (command: string): boolean => SAVES_WORK.test(command);

const hasSubject = (text: string): boolean => topicTerms(text.replaceAll(RULE, "").replaceAll(CODE, "")).length > 0;

/** A plan is known by its title and first paragraphs, and a template only by the command that was typed. */
function requestIn(prompt: string, source: PromptSource | undefined): string {
  if (source === "template") return /^\/.*/.exec(prompt)?.[0] ?? "";
  return source === "plan" ? prompt.replace(/^.*:\n/, "").replace(/^#+ (.*)/gm, "$1.") : prompt;
}

/**
 * An episode's question, from the first sentence with a subject, which becomes its title. Empty for "yes".
 * A rule is a memory of its own: left here, it would still be served after being corrected or forgotten.
 */
export function askedIn(prompt: string, rules: string[], source?: PromptSource): string {
  const text = oneLine(requestIn(prompt, source).replace(/```[\s\S]*?(?:```|$)/g, CODE)).slice(0, 8 * ASKED_CHARS);
  const sentences = splitSentences(rules.reduce((rest, rule) => rest.replace(rule, `${RULE}\n`), text));
  const first = sentences.findIndex(hasSubject);
  return first < 0 ? "" : shorten(sentences.slice(first).join(" "), ASKED_CHARS);
}

export const withComment = (asked: string, comment: string): string =>
  shorten(`${asked} ${comment}`.trim(), ASKED_CHARS);

export const replyToKeep = (reply: string, isExposed: boolean): string =>
  isExposed ? shorten(reply, WHOLE_REPLY_CHARS) : conclusionOf(reply, CONCLUSION_CHARS);

/** The turn as its subject keeps it, which is never with a whole reply. */
export const summaryOf = (turn: Turn): Turn => ({
  ...turn,
  conclusion: turn.isAfterOutsideText ? conclusionOf(turn.conclusion, CONCLUSION_CHARS) : turn.conclusion,
  files: [...turn.files],
  beforeComment: undefined,
});

/** A line that follows a full answer, as when a background task reports, does not replace it. */
export const isAfterthought = (said: string, { conclusion }: Turn): boolean =>
  said.length < FULL_ANSWER_CHARS && conclusion.length > 2 * FULL_ANSWER_CHARS && !concludes(said);

/** What the agent says before it uses a tool is a step on the way, unless it gives a cause or a decision. */
export function dropNarration(turn: Turn): void {
  if (!concludes(turn.conclusion)) turn.conclusion = turn.beforeComment ?? "";
}

export function isWorthKeeping({ asked, conclusion: kept, files, savesWork, hasRule }: Turn): boolean {
  if (files.length > 0) return true;
  const conclusion = conclusionOf(kept, WHOLE_REPLY_CHARS);
  // However long, the answer to a rule alone only repeats it, and the report of a commit repeats the turns before.
  if (!asked && (hasRule || savesWork)) return false;
  if (concludes(conclusion)) return true;
  if (savesWork) return false;
  // The answer to a question is its conclusion, however short.
  if (isQuestion(asked) && /\S \S|[^\0-\x7f]{4}/.test(conclusion)) return true;
  return conclusion.length >= (asked ? SHORT_ANSWER_CHARS : FULL_ANSWER_CHARS);
}

/** The body of the turn's episode. Empty if the turn is not worth one. */
export const episodeOf = (turn: Turn): string => (isWorthKeeping(turn) ? episodeBody(turn) : "");

/** An episode without these rules in its question. Empty if they were all that its turn was about. */
export function withoutRules(episode: string, rules: string[]): string {
  const parts = episodeParts(episode);
  if (!rules.some((rule) => parts.asked.includes(rule))) return episode;
  const asked = askedIn(parts.asked, rules);
  return asked || parts.files.length > 0 ? episodeBody({ ...parts, asked }) : "";
}

/** What was asked and concluded, without the labels and the list of files. */
export function proseIn(episode: string): string {
  const { asked, conclusion } = episodeParts(episode);
  return `${asked}\n\n${conclusion}`;
}
