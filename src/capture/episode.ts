// Whether a turn leaves an episode, and in what words.
import { oneLine, shorten } from "../model/text.ts";
import { STOP_WORDS } from "../recall/stop-words.ts";
import { termsOf } from "../recall/terms.ts";
import { asTyped } from "./rules/typed.ts";
import { isAside, isChatter, withoutCourtesies, withoutPleasantries } from "./small-talk.ts";

const ASKED_CHARS = 500;
const CONCLUSION_CHARS = 1200;
const TELLING_ANSWER_CHARS = 200;
const RULE = "[rule]";
const CODE = "[code]";
const LEFT_OUT = "Concluded: (left out, because the session had read outside text)";

export interface Turn {
  key: string;
  at: string | undefined;
  asked: string;
  conclusion: string;
  files: string[];
}

const withoutCode = (text: string): string => text.replace(/```[\s\S]*?(?:```|$)/g, CODE);
const ownWords = (asked: string): string => asked.replaceAll(RULE, "").replaceAll(CODE, "");

/** A rule is a memory of its own. Left in the episode, it would still be served after being corrected or forgotten. */
export function askedIn(prompt: string, rules: string[]): string {
  const typed = oneLine(asTyped(withoutCode(prompt)));
  const asked = rules.reduce((text, rule) => text.replace(oneLine(rule).replace(/[.!]$/, ""), RULE), typed);
  return shorten(asked, ASKED_CHARS);
}

export const conclusionIn = (reply: string): string => shorten(withoutCode(reply), CONCLUSION_CHARS);

function hasSubject(asked: string): boolean {
  const text = withoutPleasantries(ownWords(asked)).toLowerCase();
  return (text.match(/[a-z'\u00c0-\uffff]+/g) ?? []).some((word) => !STOP_WORDS.has(word) && !isChatter(word));
}

/** From the first sentence that says something, which becomes the title. Empty for "yes", or a rule alone. */
function requestIn(asked: string): string {
  const sentences = asked.split(/(?<=[.!?]) /);
  const first = sentences.findIndex(hasSubject);
  return first < 0 ? "" : sentences.slice(first).join(" ");
}

export function isWorthKeeping({ asked, conclusion, files }: Turn, hasRunCommand: boolean): boolean {
  if (files.length > 0) return true;
  const answer = withoutCourtesies(conclusion);
  const request = requestIn(asked);
  // However long, the answer to a rule alone only repeats it.
  const isOnlyTalk = !hasRunCommand && (request ? isAside(request, answer) : asked.includes(RULE));
  if (!answer || isOnlyTalk) return false;
  const subject = termsOf(ownWords(request), "query").filter((term) => !STOP_WORDS.has(term));
  // "Push it" is nothing to come back to, but "and backorders?" may be.
  const isTelling = subject.length >= 2 || request.endsWith("?") || asked.includes(CODE);
  return isTelling || answer.length >= TELLING_ANSWER_CHARS;
}

/** Empty if nothing of the turn can be told. */
export function episodeOf({ asked, conclusion, files }: Turn, isExposed: boolean): string {
  const request = requestIn(asked);
  const [question, edits] = [request && `Asked: ${request}`, files.length > 0 && `Files: ${files.join(", ")}`];
  const lines = (...parts: (string | false)[]): string => parts.filter(Boolean).join("\n");
  if (!isExposed) return lines(question, conclusion && `Concluded: ${conclusion}`, edits);
  // The agent's words may be a web page's. Leaving them out keeps the inbox free of a candidate for every turn.
  return question ? lines(question, LEFT_OUT, edits) : lines(edits, edits && LEFT_OUT);
}

/** What was asked and concluded, without the labels and the list of files. */
export const talkIn = (episode: string): string =>
  episode
    .replace(LEFT_OUT, "")
    .replace(/(?:^|\n)Files: .*$|\[redacted:[^\]]*\]/g, "")
    .replace(/^(?:Asked|Concluded): /gm, "\n");

export const leavesOutReply = (episode: string): boolean => episode.split("\n").includes(LEFT_OUT);
