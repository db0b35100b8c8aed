// Tells talk that is nothing to come back to. It knows only English, and what it does not recognise is kept.
import { namesCraft } from "./rules/english.ts";
import { sentencesOf } from "./rules/sentences.ts";
import { asTyped } from "./rules/typed.ts";

/** Greetings, assent, praise, and what introduces a rule. */
const CHATTER =
  /^(?:hi|hello|hey|morning|afternoon|evening|night|bye|cheers|thx|lot|good|great|nice|cool|fine|perfect|awesome|excellent|looks?|sounds?|lgtm|works?|job|yep|yup|nope|sure|right|alright|go|ahead|continue|proceed|keep|going|carry|oh|btw|way|actually|remember|reminder|note|mind|ground|rules?|conventions?|next|time|future|reference|one|few|things?|[a-z]+'[a-z]+)$/;
/** The agent's courtesies, its offers of help, and its word on what it is about to look at. */
const COURTESY =
  /^(?:(?:hi|hello|hey|good (?:morning|afternoon|evening|night)|you're welcome|no problem|any ?time|my pleasure|thanks|thank you|bye|goodbye|see you)\W*$|(?:enjoy|have a (?:good|great|nice)|(?:glad|happy) (?:to|it|that|i)|let me know|feel free|is there anything|anything else|(?:what|how) (?:would you like|can i)|i'm (?:claude|codex|gemini|an? ai|here to|happy to|ready to))\b|(?:first, )?(?:i'll|i will|let me|i'm going to) (?:first )?(?:start|begin|look|take a look|check|read|search|explore|examine|investigate)\b)/;
/** What follows this is where else to ask. */
const DECLINES = /^(?:sorry, |unfortunately, )?i(?: (?:don't|do not) have| can't| cannot|'m (?:not able|unable))\b/i;

/** Asks for a fact or an amusement, as opposed to work, a reason or advice. */
const ASKS_OFFHAND =
  /^(?:(?:hey|hi|so|ok|btw|by the way|quick question)\W+)?(?:who\b|(?:what|when|where|how)(?:'?s| is| are| was| were)\b|what (?:time|day|year)\b|(?:can you |please )?(?:tell|give) me\b|(?:are|do) you\b)/i;
const SHOWS_CODE = /`|\[code\]|\w_\w|[a-z]{2}[A-Z]|\w\(|[a-z]\/[a-z]|\w\.[a-z]{1,4}\b/;
const WEIGHS_WORK = /\b(?:we|our|us|my|this|these|here|why|should|way to|approach\w*|options?|trade-?offs?|design)\b/i;
/** "The refund window" is the project's. "The weather" is everyone's, and "the capital of Peru" says whose it is. */
const ASSUMES_PROJECT =
  /\b[Tt]he (?!(?:weather|forecast|temperature|time|date|day|news)\b|(?:\w+ ){1,3}(?:of|in) [A-Z\d])/;

export const isChatter = (word: string): boolean => CHATTER.test(word);

export function withoutCourtesies(reply: string): string {
  const sentences = sentencesOf(asTyped(reply)).filter(({ plain }) => !COURTESY.test(plain));
  return sentences.map(({ text }) => text).join(" ");
}

const isOnSoftware = (text: string): boolean => SHOWS_CODE.test(text) || namesCraft(text.toLowerCase());

/** Whether it is a passing question in which neither side touches on the project, or on software at all. */
export function isAside(asked: string, answer: string): boolean {
  if (!ASKS_OFFHAND.test(asked) || WEIGHS_WORK.test(asked) || ASSUMES_PROJECT.test(asked)) return false;
  return !isOnSoftware(asked) && (DECLINES.test(answer) || !isOnSoftware(answer));
}
