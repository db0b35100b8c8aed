// Changes of mind. "Let's switch to spaces" may be one task, so it is a rule only where it reverses one.
import { withdrawnIn } from "./conflict.ts";
import { isRuledOut, isTimeBoxed, POINTS_AT_TASK } from "./english.ts";
import { sentencesOf } from "./sentences.ts";
import { typedParagraphs } from "./typed.ts";

const LONGEST_SENTENCE = 200;

/** "Change of plans" is not enough: it may be about this task alone. */
const POLICY_CHANGED = /\b(?:policy|(?:our|that|the) rules?|conventions?) (?:has |have )?changed\b/;
const SWITCHES =
  /\b(?:(?:let's|we(?:'re|'ve|'ll| are| have| will)?|i(?:'ve)?) (?:switch|mov|migrat|chang|go)\w*|switch) (?:over |back )?(?:to|from|with)\b|\b(?:let's|we(?:'ll)?|actually,?) (?:just )?(?:use|go with)\b|\b(?:let's|we(?:'re|'ve)?) (?:stop|drop|ditch)|\bwe\b.*\b(?:no longer|any ?more)\b/;
/** "We can push now" is a go-ahead for once. */
const PERMITS =
  /\b(?:we can|it's (?:fine|ok|okay) to) (?:now )?(?:add|use|write|import|have)\b|\b(?:are|is) (?:now )?(?:allowed|fine|ok|okay)\b/;
const ONE_THING = /\b(?:an?|one|branch|main|master|develop)\b/;

function reverses(sentence: string, isAnnounced: boolean): boolean {
  const choice = sentence.replace(/\bin this (?:repo|project|codebase)\b/, "");
  if (isRuledOut(sentence) || isTimeBoxed(sentence)) return false;
  if (withdrawnIn(sentence).length > 0 || isAnnounced) return true;
  const isChange = SWITCHES.test(choice) || (PERMITS.test(choice) && /\bnow\b/.test(choice));
  return isChange && !POINTS_AT_TASK.test(choice) && !ONE_THING.test(choice);
}

/** The sentences of a prompt that may take back an earlier rule. */
export function extractReversals(prompt: string): string[] {
  return typedParagraphs(prompt)
    .flat()
    .flatMap(({ text }) => {
      const sentences = sentencesOf(text).filter(({ plain }) => plain.length <= LONGEST_SENTENCE);
      // "The policy changed." speaks for the sentence on either side.
      const isAnnounced = (at: number): boolean =>
        sentences.some(({ plain }, other) => {
          const reach = plain.split(" ").length <= 5 ? 1 : 0;
          return Math.abs(other - at) <= reach && POLICY_CHANGED.test(plain);
        });
      return sentences.filter(({ plain }, at) => reverses(plain, isAnnounced(at))).map(({ text }) => text);
    });
}
