import { isLasting, isRuledOut, isTask, isTimeBoxed } from "./english.ts";
import { foreignRuleStart } from "./languages.ts";
import { type Sentence, sliceOf } from "./sentences.ts";
import { type Strength, strengthOf } from "./strength.ts";

/** The part of a sentence that may be a rule. */
export interface Clause extends Sentence {
  strength: Strength | undefined;
  /** What stood before it in the sentence. */
  before: string;
}

const OPENERS =
  /^(?:(?:no+|nope|nah|wrong|yes|yeah|yep|ok(?:ay)?|ugh+|hey|hmm+|wait|again|great|good|nice|thanks|sorry|stop|note|important|remember|right|correction|scratch that|i changed my mind|change of plans?|pro tip|dude)(?:[,:!.]+| [-–—]) *|no (?=we\b|don'?t|use\b|always|never)|(?:and|but|also|so|oh|ok|actually|btw|fyi|ps|honestly|personally|seriously|oh and|(?:please |kindly )?note that|by the way|please(?= (?:remember|note|keep in))|just so you know|heads up|one more thing|for the record|for the last time|(?:as|like) i (?:said|told you)(?: before)?|i(?:'ve)? (?:already )?told you(?: before| already)?(?= ?[,:]))\b[,:]? +)+/;
const ASKS_TO_KEEP =
  /^(?:(?:remember|keep in mind|bear in mind)(?: this)?(?: for (?:next time|later|the future))?(?: that |[:,] *| (?=we|i |our|the |all ))|(?:for future reference|(?:just )?a reminder that|how many times [\w ]{1,30}(?=:)|i(?:'ve)? told you \w+ times(?=:)|for the future(?=:)|note for (?:the future|next time|later)|(?:just |as )?(?:an? )?(?:\w+ ){0,2}(?:rule|convention|policy|preference|reminder)(?: of thumb| here| for [\w ]{1,25})?(?=:))[,:]? +|(?:记住|请记住|記住)[，：:,]?)/;
const JOINT =
  /[,;:] +(?:(?:and|but|so|then|also|btw) +)*| [-–—]+ (?:(?:and|so) )?|—| \(| (?:(?:and|but|so|also|btw|then|since|because) )+| (?=from now on|going forward)/g;

function withoutOpeners(sentence: Sentence): { rest: Sentence; isAskedToKeep: boolean } {
  const opener = OPENERS.exec(sentence.plain)?.[0] ?? "";
  const request = ASKS_TO_KEEP.exec(sentence.plain.slice(opener.length))?.[0] ?? "";
  const isAskedToKeep = request !== "" || opener.includes("remember");
  return { rest: sliceOf(sentence, opener.length + request.length), isAskedToKeep };
}

/** Cuts off a one-off request or a question that follows the rule in the same sentence. */
function withoutTask(clause: Sentence): Sentence {
  for (const { 0: joint, index } of clause.plain.matchAll(JOINT)) {
    const [head, tail] = [clause.plain.slice(0, index), clause.plain.slice(index + joint.length)];
    // After a bare "and" or an occasion, an order is the rule's own: "when you add a route, update the docs".
    const isPartOfRule =
      joint === " and " ||
      head.split(" ").length < 3 ||
      (/^(?:if|when)/.test(head) && !/^(?:so|now)\b/.test(tail) && !/\bso\b/.test(joint)) ||
      /^(?:before|after|every|any|each|for|in|from|next time|going)[^,]*$/.test(head);
    if (isPartOfRule && !/^(?:fix|redo|revert|now)\b/.test(tail)) continue;
    if (isTask(tail) && !/ instead\W*$/.test(tail) && strengthOf(head)) return sliceOf(clause, 0, index);
  }
  return clause;
}

function judge(sentence: Sentence, before: string): Clause {
  const { rest, isAskedToKeep } = withoutOpeners(sentence);
  const clause = withoutTask(rest);
  if (isRuledOut(before + clause.plain) || isTimeBoxed(clause.plain)) return { ...clause, strength: undefined, before };
  const isKept =
    isAskedToKeep &&
    !/^(?:to|when|how|what|i (?:asked|need|have|was))\b|\bwe (?:\w+ed|had|did|saw)\b/.test(clause.plain) &&
    !isTask(clause.plain);
  return { ...clause, strength: isKept ? "certain" : strengthOf(clause.plain), before };
}

/** The rule in a sentence, or the whole sentence with no strength. */
export function clauseOf(sentence: Sentence): Clause {
  const foreignStart = /[?？]$/.test(sentence.plain) ? undefined : foreignRuleStart(sentence.plain);
  if (foreignStart !== undefined)
    return { ...withoutOpeners(sliceOf(sentence, foreignStart)).rest, strength: "certain", before: "" };

  const whole = judge(sentence, "");
  const opening = whole.plain.split(JOINT, 1)[0] ?? "";
  const opensWithTask =
    !isLasting(opening) &&
    (isTask(opening) ||
      /^(?:add|create|that|this|it(?!(?:'s| is) important)|looks|you(?! (?:must|should))) /.test(opening));
  if (whole.strength === "certain" && !opensWithTask) return whole;
  for (const { 0: joint, index } of sentence.plain.matchAll(JOINT)) {
    const start = index + joint.length;
    const before = sentence.plain.slice(0, start);
    const part = judge(sliceOf(sentence, start), before);
    // What follows "write a prompt:" is the text to write.
    if (joint.startsWith(":") && /^(?:write|add|draft|print)\b/.test(before)) break;
    if (isTimeBoxed(before) && !isLasting(part.plain)) continue;
    // "Write a parser that streams and never buffer" has no second clause; nor does a report on what code does.
    const isPredicate =
      /^ (?:and|but) $/.test(joint) && !isLasting(part.plain) && /\b(?:that|which|should|must|it)\b/.test(before);
    const isCorrection =
      part.strength === "likely" && (/^(?:we|our)\b/.test(part.plain) || /^(?:you|that'?s|wrong)\b/.test(opening));
    if (isPredicate || (part.strength !== "certain" && !isCorrection)) continue;
    // "Don't use floats, we always keep cents" is one rule.
    const isOneRule =
      !opensWithTask &&
      (whole.strength === "likely" || /^(?:don'?t|do not|use)\b/.test(whole.plain) || /^never \S+$/.test(part.plain));
    return isOneRule && whole.plain.length > part.plain.length ? { ...whole, strength: "certain" } : part;
  }
  return whole;
}
