import { isLasting, isPassing, isRuledOut, isTask, isTimeBoxed, TROUBLE } from "./english.ts";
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
  /^(?:(?:no+(?: no+)*|nope|nah|wrong|yes|yeah|yep|ok(?:ay)?|ugh+|hey|hm+|wait|again|great|good|nice|thanks|sorry|stop|note|important|remember|reminder|right|correction|scratch that|i changed my mind|change of plans?|pro tip|dude)(?:[,:!.]+| [-–—]) *|no (?=we\b|don'?t|use\b|always|never)|(?:and|but|also|so|oh|ok|actually|btw|fyi|ps|honestly|personally|seriously|oh and|(?:please |kindly )?note that|by the way|please(?= (?:remember|note|keep in))|just so you know|heads up|one more thing|for the record|(?:as|like) i (?:said|told you)(?: before)?|i said(?=,? (?:never|always|we)\b)|i(?:'ve)? (?:already )?told you(?: before| already)?(?= ?[,:]))\b[,:]? +)+/;
const ASKS_TO_KEEP =
  /^(?:(?:remember|keep in mind|bear in mind)(?: this)?(?: for (?:next time|later|the future))?(?: that |[:,] *| (?=we|i |our|the |all ))|(?:for future reference|(?:just )?a reminder that|i(?:'ve)? told you \w+ times(?=:)|for the future(?=:)|note for (?:the future|next time|later)|(?:just |as )?(?:an? )?(?:\w+ ){0,2}(?:rule|convention|policy|preference)(?: of thumb| here| for [\w ]{1,25})?(?=:))[,:]? +|(?:记住|请记住|記住)[，：:,]?)/;
/** What the user has had to say before is no longer about one task. */
const REPEATS =
  /^(?:as (?:always|usual)|once (?:again|more)|for the (?:last|\w+th|third) time|how many times [\w ]{1,30}|i keep telling you)[,:] +/;
/** The user is judging work that was done, so what follows is a correction. */
const VERDICT = /^(?:you|that'?s|wrong|(?:that|this|it) (?:works|looks)|looks)\b/;
/** One function or one source file, which only the original case and punctuation show. */
const NAMES_A_SPOT =
  /^(?!.*\b(?:go|goes|lives?|belongs?|only|[Pp]ut|[Kk]eep)\b).*\b(?:in|inside|for) `?(?:[a-z]+(?!Case)[A-Z]\w+|\w+\(\)|[\w/]+\.(?:[jt]sx?|py|go|rs|rb|java)\b)/;
const JOINT =
  /,? (?:keeping|bearing) in mind that |[,;:] +(?:(?:and|but|so|then|also|btw) +)*| [-–—]+ (?:(?:and|so) )?|—| \(| (?:(?:and|but|so|also|btw|then|since|because|honestly) )+| (?=(?:from now on|going forward),? \w)/g;

/** A sentence with more is a list, and trying every cut of it would cost the square of its length. */
const MOST_JOINTS = 6;

function jointsOf({ plain }: Sentence): RegExpExecArray[] {
  const joints = [...plain.matchAll(JOINT)];
  return joints.length > MOST_JOINTS
    ? [...joints.slice(0, MOST_JOINTS / 2), ...joints.slice(-MOST_JOINTS / 2)]
    : joints;
}

function withoutOpeners(sentence: Sentence): { rest: Sentence; isAskedToKeep: boolean } {
  const opener = OPENERS.exec(sentence.plain)?.[0] ?? "";
  const opened = sentence.plain.slice(opener.length);
  const request = (ASKS_TO_KEEP.exec(opened) ?? REPEATS.exec(opened))?.[0] ?? "";
  const isAskedToKeep = request !== "" || opener.includes("remember");
  return { rest: sliceOf(sentence, opener.length + request.length), isAskedToKeep };
}

/** Cuts off a one-off request or a question that follows the rule in the same sentence. */
function withoutTask(clause: Sentence): Sentence {
  for (const { 0: joint, index } of jointsOf(clause)) {
    const [head, tail] = [clause.plain.slice(0, index), clause.plain.slice(index + joint.length)];
    // After a bare "and" or an occasion, an order is the rule's own: "when you add a route, update the docs".
    const isPartOfRule =
      joint === " and " ||
      head.split(" ").length < 3 ||
      (/^(?:if|when)/.test(head) && !/^(?:so|now)\b/.test(tail) && !/\bso\b/.test(joint)) ||
      /^(?:before|after|every|any|each|for|in|from|next time|going)[^,]*$/.test(head);
    if (isPartOfRule && !/^(?:fix|redo|revert|now)\b/.test(tail)) continue;
    const isDrawnFromRule =
      /\bso\b/.test(joint) &&
      /^(?!we |i |you |it |that |they |the |don)\w+ (?:that|this|it|them|those|these)\b/.test(tail);
    const isReport = /[-–—]/.test(joint) && /^(?:the|this|that) /.test(tail) && TROUBLE.test(tail);
    if ((isTask(tail) || isDrawnFromRule || isReport) && !/ instead\W*$/.test(tail) && strengthOf(head))
      return sliceOf(clause, 0, index);
  }
  return clause;
}

function judge(sentence: Sentence, before: string): Clause {
  const { rest, isAskedToKeep } = withoutOpeners(sentence);
  const clause = withoutTask(rest);
  if (isRuledOut(before + clause.plain) || isTimeBoxed(clause.plain)) return { ...clause, strength: undefined, before };
  const isKept =
    isAskedToKeep &&
    /\S \S/.test(clause.plain) &&
    !/^(?:to|when|how|what|i (?:asked|need|have|was))\b|\bwe (?:\w+ed|had|did|saw)\b/.test(clause.plain) &&
    !isTask(clause.plain) &&
    !isPassing(clause.plain);
  const strength = isKept ? "certain" : strengthOf(clause.plain);
  const isRepeated = strength === "possible" && /^i (?:already )?told you/.test(sentence.plain);
  if (strength === "likely" && NAMES_A_SPOT.test(clause.text)) return { ...clause, strength: "possible", before };
  return { ...clause, strength: isRepeated ? "likely" : strength, before };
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
  for (const { 0: joint, index } of jointsOf(sentence)) {
    const start = index + joint.length;
    const before = sentence.plain.slice(0, start);
    const part = judge(sliceOf(sentence, start), before);
    // What follows "write a prompt:" is the text to write.
    if (joint.startsWith(":") && /^(?:write|add|draft|print)\b/.test(before)) break;
    if (isTimeBoxed(before) && !isLasting(part.plain)) continue;
    // "Write a parser that streams and never buffer" has no second clause; nor does a report on what code does.
    const isPredicate =
      /^ (?:and|but) $/.test(joint) && !isLasting(part.plain) && /\b(?:that|which|should|must|it)\b/.test(before);
    const isCorrection = part.strength === "likely" && (/^(?:we|our)\b/.test(part.plain) || VERDICT.test(opening));
    if (isPredicate || (part.strength !== "certain" && !isCorrection)) continue;
    // "Don't use floats, we always keep cents" is one rule.
    const isOneRule =
      !opensWithTask &&
      (whole.strength === "likely" ||
        /^(?:don'?t|do not|use|no)\b/.test(whole.plain) ||
        /^never \S+$/.test(part.plain));
    return isOneRule && whole.plain.length > part.plain.length ? { ...whole, strength: "certain" } : part;
  }
  return whole;
}
