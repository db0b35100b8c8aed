// Phrases in a prompt that are a reason to ask the agent whether the user has stated a rule.

import { anyOf, INSTRUCTION_NAMES } from "../../clients/instruction-files.ts";
import { isQuestion, withoutQuotations } from "../../model/sentences.ts";

const MARKDOWN_NAMES = INSTRUCTION_NAMES.filter((name) => name.endsWith(".md"));

/** Ways in which people say that something holds beyond the task. */
const LASTING_CUES = [
  // How long, or how widely.
  /\b(?:always|never|ever|from now on|going forward|in (?:the )?future|next time|any ?more|no longer|(?:every|each) time|whe[nr]ever|everywhere|in general|in (?:this|our) (?:repo|project|codebase))\b/,
  // A request to remember, or to write it down.
  new RegExp(`\\b(?:remember|memori[sz]e|forget|keep in mind|${anyOf(MARKDOWN_NAMES).toLowerCase()})\\b`),
  // The commonest of these in other languages.
  /\b(?:siempre|nunca|sempre|toujours|jamais|désormais|immer|niemals|ab jetzt)\b|всегда|никогда|запомни|luôn|今後|常に|必ず|絶対|覚えて|ないで|以后|总是|永远|记住|不要|항상|절대|앞으로/,
];

/** People seldom say "always". They state a rule as an opinion or a correction. */
const OTHER_CUES = [
  /\b(?:rule|convention|policy|principle|guideline|directive|standard|preference)\b/,
  /\b(?:prefer\w*|rather|better (?:not )?to|must|should(?:n'?t| not| only)|(?:we|you) (?:should|use|only|want|don'?t|do not)|i (?:don'?t|do not) (?:want|like)|i (?:hate|want (?:you|all|every|no)))\b/,
  /\b(?:all|every|any)\b.{0,400}\b(?:should|needs? to|has to|have to)\b|\b(?:make sure|ensure)\b/,
  /(?:^|[,-] |\b(?:please|and|but|so|just|also|let's) )(?:don'?t|do not|not use|avoid|stop \w+ing|no need|(?:only )?use)\b|\byou keep\b|\bi told you\b/,
  /\b(?:fine|ok|okay|allowed) now\b|\byou can \w+ .{1,60} (?:now|again)\b|\bthat'?s wrong\b/,
];

/** The sentences that may hold a rule, a correction or a request to remember. */
export function cuedSentences(typed: string[]): string[] {
  return typed.filter((sentence) => {
    const words = withoutQuotations(sentence).toLowerCase().replaceAll("’", "'");
    const isCued = (cue: RegExp): boolean => cue.test(words);
    // A question states no rule, unless it is a polite request for one.
    if (isQuestion(sentence)) return /\b(?:can|could|would) (?:you|we)\b/.test(words) && LASTING_CUES.some(isCued);
    return LASTING_CUES.some(isCued) || OTHER_CUES.some(isCued);
  });
}
