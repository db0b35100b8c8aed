// Tells talk that is nothing to come back to. It knows only English, and what it does not recognise is kept.
import { namesCraft } from "./rules/english.ts";
import { sentencesOf } from "./rules/sentences.ts";
import { asTyped } from "./rules/typed.ts";

/** Greetings, assent, praise, and what introduces a rule. */
const CHATTER =
  /^(?:hi|hello|hey|morning|afternoon|evening|night|bye|goodbye|cya|ttyl|brb|lol|lmao|(?:ha|he){2,}h?|ha|hm+|wow|ugh|oops|phew|ah|aw+|yay|k+|ty|np|anyway|well|buddy|mate|dude|everyone|sweet|neat|amazing|brilliant|wonderful|lovely|cheers|thx|lot|good|great|nice|cool|fine|perfect|awesome|excellent|looks?|sounds?|lgtm|works?|job|yep|yup|nope|sure|right|alright|go|ahead|continue|proceed|keep|going|carry|oh|btw|way|actually|remember|reminder|note|mind|ground|rules?|conventions?|next|time|future|reference|one|few|things?|[a-z]+'[a-z]+)$/;
/** The agent's courtesies, its offers of help, and its word on what it is about to look at. */
const COURTESY =
  /^(?:(?:hi|hello|hey|good (?:morning|afternoon|evening|night)|you're welcome|no problem|any ?time|my pleasure|thanks|thank you|bye|goodbye|see you)\W*$|(?:enjoy|have a (?:good|great|nice)|(?:glad|happy) (?:to|it|that|i)|let me know|feel free|is there anything|anything else|(?:what|how) (?:would you like|can i)|i'm (?:claude|codex|gemini|an? ai|here to|happy to|ready to))\b|(?:first, )?(?:i'll|i will|let me|i'm going to) (?:first )?(?:start|begin|look|take a look|check|read|search|explore|examine|investigate)\b)/;
/** The user's thanks and farewells, and their word on where they will be. */
const PLEASANTRY =
  /\b(?:that(?:'?s| is|'ll be| will be) (?:all|it|enough|everything)|(?:i'm|i am|we're|we are|all) (?:all )?(?:done|finished|good|set)|(?:let's )?(?:call(?:ing)? it a (?:day|night)|wrap(?:ping)? (?:it )?up|stop here)|(?:see|catch|talk to|speak to) (?:you|ya)|(?:talk|speak|chat) (?:soon|later|tomorrow)|(?:have|enjoy) (?:a|your|the) (?:\w+ )?(?:one|day|night|evening|weekend)|(?:i'm |i am |i'll be )(?:off|out|away|back|leaving|on (?:holiday|vacation|leave))|(?:heading|signing|logging) (?:out|off|home)|(?:gotta|got to|have to) (?:go|run)|(?:thanks|thank you) for (?:all )?(?:the|your) (?:help|work|time)|(?:i )?appreciate (?:it|the help|your help)|(?:good|great|nice) work|well done|take care|how are you(?: doing)?|how(?:'s| is) it going)(?: (?:for|to|on|until|till|at|in|the|a|this|next|now|here|then|all|again|soon|later|tonight|tomorrow|day|week|weekend|morning|lunch|dinner|bed|\w+day))*(?= *(?:[,.!?;:)]|and\b|$))/gi;
/** What follows this is where else to ask. */
const DECLINES =
  /^(?:sorry, |unfortunately, )?i(?: (?:don't|do not) (?:have|know where you)| can't| cannot|'m (?:not able|unable))\b/i;

/** Asks for a fact or an amusement, as opposed to work, a reason or advice. */
const ASKS_OFFHAND =
  /^(?:who\b|(?:what|when|where|how)(?:'?s| is| are| was| were)\b|what (?:time|day|year)\b|(?:can you |please )?(?:tell|give) me\b|(?:are|do) you\b)/i;
const LEADS_IN = /^(?:(?:so|ok(?:ay)?|and|also|thanks|by the way|(?:quick|random) question|unrelated|off.topic)\W+)+/i;
/** Life away from the keyboard. A bare "pizza" or "film" could be the product's. */
const LEISURE =
  /\b(?:near (?:me|here|the office)|around the office|(?:for|get|grab|eat|had|having) (?:some )?(?:lunch|dinner|breakfast|coffee)|(?:the|that) (?:game|match) (?:last night|yesterday|tonight)|(?:your|my) (?:weekend|holiday|vacation|cat|dog)|weekend plans|plans for the weekend|(?:good|favou?rite|recommend an?) (?:movie|film|book|song|podcast|restaurant|recipe|joke)s?|should i (?:eat|cook|wear)|(?:going to|will it|it's) (?:rain|snow))/i;
const SHOWS_CODE = /`|\[code\]|\w_\w|[a-z]{2}[A-Z]|\w\(|[a-z]\/[a-z]|\w\.[a-z]{1,4}\b/;
const WEIGHS_WORK = /\b(?:we|our|us|my|this|these|here|why|should|way to|approach\w*|options?|trade-?offs?|design)\b/i;
const SPEAKS_OF_PRODUCT =
  /\b(?:we|our|why|how (?:do|does|should)|users?|customers?|app|page|search|show|list|add|fix|build|make)\b/i;
/** "The refund window" is the project's. "The weather" is everyone's, and "the capital of Peru" says whose it is. */
const ASSUMES_PROJECT =
  /\b[Tt]he (?!(?:weather|forecast|temperature|time|date|day|news)\b|(?:\w+ ){1,3}(?:of|in) [A-Z\d])/;

export const isChatter = (word: string): boolean => CHATTER.test(word);

export const withoutPleasantries = (asked: string): string => asked.replace(PLEASANTRY, "");

/** From the first word that is no greeting or laugh. */
function withoutLeadIn(asked: string): string {
  const words = asked.replace(LEADS_IN, "").split(" ");
  const isLeadIn = (word: string): boolean => !word.includes("'") && isChatter(word.toLowerCase().replace(/\W/g, ""));
  const first = words.findIndex((word) => !isLeadIn(word));
  const rest = words.slice(Math.max(0, first)).join(" ");
  return rest === asked ? rest : withoutLeadIn(rest);
}

export function withoutCourtesies(reply: string): string {
  const sentences = sentencesOf(asTyped(reply)).filter(({ plain }) => !COURTESY.test(plain));
  return sentences.map(({ text }) => text).join(" ");
}

const isOnSoftware = (text: string): boolean => SHOWS_CODE.test(text) || namesCraft(text.toLowerCase());

/** Whether it is a passing question in which neither side touches on the project, or on software at all. */
export function isAside(request: string, answer: string): boolean {
  const asked = withoutLeadIn(request);
  // An answer on restaurants may well speak of tables and service.
  if (LEISURE.test(asked) && !SPEAKS_OF_PRODUCT.test(asked) && !isOnSoftware(asked)) return !SHOWS_CODE.test(answer);
  if (!ASKS_OFFHAND.test(asked) || WEIGHS_WORK.test(asked) || ASSUMES_PROJECT.test(asked)) return false;
  return !isOnSoftware(asked) && (DECLINES.test(answer) || !isOnSoftware(answer));
}
