// Changes of mind. "Let's switch to spaces" may be one task, so it is a rule only where it reverses one.
import { withdrawnIn } from "./conflict.ts";
import { isRuledOut, isTimeBoxed, POINTS_AT_TASK } from "./english.ts";
import { type Sentence, sentencesOf } from "./sentences.ts";
import { typedParagraphs } from "./typed.ts";

const LONGEST_SENTENCE = 200;
const LONGEST_ASIDE_WORDS = 5;

/** "Change of plans" is not enough: it may be about this task alone. */
const POLICY_CHANGED = /\b(?:policy|(?:our|that|the) rules?|conventions?) (?:has |have )?changed\b/;
const SWITCHES =
  /\b(?:(?:let's|we(?:'re|'ve|'ll| are| have| will)?|i(?:'ve)?) (?:switch|mov|migrat|chang|go)\w*|switch) (?:over |back )?(?:to|from|with)\b|\b(?:let's|we(?:'ll)?|actually,?) (?:just )?(?:use|go with)\b|\b(?:let's|we(?:'re|'ve)?) (?:stop|drop|ditch)|\bwe\b.*\b(?:no longer|any ?more)\b/;
/** "We can push now" is a go-ahead for once. */
const PERMITS =
  /\b(?:we can|it's (?:fine|ok|okay) to) (?:now )?(?:add|use|write|import|have)\b|\b(?:are|is) (?:now )?(?:allowed|fine|ok|okay)\b/;
const ONE_THING = /\b(?:an?|one|branch|main|master|develop)\b/;

/** A few words, such as "The policy changed." or "Just this once.", speak for the sentence on either side. */
function asidesOf(sentences: Sentence[], at: number): string[] {
  const neighbours = [at - 1, at + 1].flatMap((other) => sentences[other]?.plain ?? []);
  return neighbours.filter((plain) => plain.split(" ").length <= LONGEST_ASIDE_WORDS);
}

function reverses(sentence: string, asides: string[]): boolean {
  const said = [sentence, ...asides];
  const choice = sentence.replace(/\bin this (?:repo|project|codebase)\b/, "");
  if (isRuledOut(sentence) || said.some(isTimeBoxed)) return false;
  if (withdrawnIn(sentence).length > 0 || said.some((text) => POLICY_CHANGED.test(text))) return true;
  const isChange = SWITCHES.test(choice) || (PERMITS.test(choice) && /\bnow\b/.test(choice));
  return isChange && !POINTS_AT_TASK.test(choice) && !ONE_THING.test(choice);
}

/** The sentences of a prompt that may take back an earlier rule. */
export function extractReversals(prompt: string): string[] {
  return typedParagraphs(prompt)
    .flat()
    .flatMap(({ text }) => {
      const sentences = sentencesOf(text).filter(({ plain }) => plain.length <= LONGEST_SENTENCE);
      return sentences.filter(({ plain }, at) => reverses(plain, asidesOf(sentences, at))).map(({ text }) => text);
    });
}
