// Which memories are the user's rules, and which of their words are served as instructions.
import type { Memory } from "./schemas/memory.ts";
import { isQuestion, splitSentences, withoutQuotations } from "./sentences.ts";

const LONGEST_MARKED = 400;
const LONGEST_ORDER = 160;
const FEWEST_WORDS = 3;
/** Among more words than these, "never block health checks" is one requirement of many. */
const SHORT_PROMPT_CHARS = 400;
const ASKS_FOR_FEATURE = /\b(?:add|build|create|implement|write|make|design) (?:me )?an? |^you are\b|:$/i;

const MARK_WORDS = ["always", "never", "remember", "rule:", "from now on", "going forward", "future sessions"];
const LEAD_IN =
  /^(?:(?:and|also|but|oh|ok|okay|so|no|btw|please|pls|actually|important|note|in (?:this|our) (?:repo|project|codebase))\b[\s,:!-]*)+/i;
/** "Remember to …" is a reminder for today, and "remember that bug?" is no request at all. */
const SAYS_IT_LASTS =
  /^(?:remember(?: this| for (?:next time|the future))?:|remember that (?:we|you|i|our|all|the)\b|(?:new |project )?rule:|going forward\b|in (?:all )?future sessions\b)|\bfrom now on\b/i;
/** An order starts with a verb. "Never mind", "never seen that", "always good to know" and "we always get an error" give none. */
const ALWAYS_OR_NEVER =
  /^(?:(?:we )?always|never)(?: ever)? (?!(?:mind|ever|the|an?|seen|been|heard|thought|get|got|see|saw|had|have|want|need|know|knew|did|wrote|ran|made|found|seem|end up|hit|reach|actually|really|good|nice|great|better|best|fine|happy|glad|worth)\b|(?!embed)\w+[^e]ed\b|\w+[^su]s\b)/i;
/** "We never …" mostly describes the code, as in "we never call this". */
const WE_NEVER = /^we never (?:use|commit|push|edit|store|deploy|merge|allow)\b(?! (?:it|this|that)\b)/i;
const REPORTS_SPEECH = /\b(?:sa(?:id|ys)|told|tells|thinks?|suggest\w*|wants|claims?|asked)\b.{0,400}\bfrom now on\b/i;
const FOR_A_WHILE =
  /\b(?:for now|today|tomorrow|this (?:time|once|task|session|chat|conversation|week|pr|branch|ticket))\b/i;
/** Without what came before, nobody knows what "never do that again" forbids, or "always change both when …" asks. */
const POINTS_BACK =
  /^(?:\S+ ){2,4}(?:it|that|this|them|those)(?: again| way| like that)?\W*$|^(?:always|never) \w+ (?:it|that|this|them|those|these|both) (?:when|whenever|if|unless|before|after|in|on|at|by|with|without|together)\b/i;

/** How a sentence marks itself as lasting: by saying so, or by being a short order with "always" or "never". */
function lastingMark(sentence: string): "said" | "order" | undefined {
  if (sentence.length > LONGEST_MARKED || isQuestion(sentence) || sentence.endsWith(":")) return undefined;
  // Nearly every sentence ends here, which spares a hook the compiling of the other patterns.
  if (!MARK_WORDS.some((word) => sentence.toLowerCase().includes(word))) return undefined;
  const words = withoutQuotations(sentence).replaceAll("**", "").replace(LEAD_IN, "");
  if (words.split(" ").length < FEWEST_WORDS || FOR_A_WHILE.test(words) || POINTS_BACK.test(words)) return undefined;
  if (SAYS_IT_LASTS.test(words)) return REPORTS_SPEECH.test(words) ? undefined : "said";
  return sentence.length <= LONGEST_ORDER && (ALWAYS_OR_NEVER.test(words) || WE_NEVER.test(words))
    ? "order"
    : undefined;
}

/** The sentences that are plainly marked as lasting. They become rules with no agent's help. */
export function plainRules(typed: string[]): string[] {
  // The arguments of a command are for that command.
  if (/^\/[\w:-]+ /.test(typed[0] ?? "")) return [];
  const others = typed.filter((sentence) => !lastingMark(sentence));
  if (others.length === typed.length) return [];
  const feature = typed.findIndex((sentence) => others.includes(sentence) && ASKS_FOR_FEATURE.test(sentence));
  const isShort = others.join(" ").length <= SHORT_PROMPT_CHARS;
  const isRule = (sentence: string, at: number): boolean => {
    const mark = lastingMark(sentence);
    const isRequirement = feature >= 0 && at > feature && !/^we /i.test(sentence);
    return mark === "said" || (mark === "order" && isShort && !isRequirement);
  };
  return [...new Set(typed.filter(isRule))];
}

/** The verbs with which instruction files most often open an order. */
const ORDER_VERB =
  /^(?:we )?(?:always|never|do not|don['’]t|no|only|use|prefer|avoid|keep|run|write|add|put|follow|make|ensure|ask|leave|update|include|create|place|treat|let|stop|answer|reply|respond)\b(?![-:/.]| (?:is|are|was|has)\b)/i;
const OBLIGATION = /\b(?:must|should|shall|ought to)\b|, (?:always|never|use|run|prefer|do not|don['’]t) /i;

/** Whether a note that states no kind tells its reader what to do. Its heading and its first sentence decide. */
export function readsAsOrder(note: string): boolean {
  const opening = splitSentences(note.slice(0, 2 * LONGEST_MARKED)).slice(0, note.startsWith("#") ? 2 : 1);
  return opening.some((sentence) => {
    const whole = withoutQuotations(sentence).replace(/^[#*>\s-]+|\*\*/g, "");
    const words = whole.replace(LEAD_IN, "");
    return ORDER_VERB.test(whole) || ORDER_VERB.test(words) || OBLIGATION.test(words) || SAYS_IT_LASTS.test(words);
  });
}

type Rule = Pick<Memory, "kind" | "origin" | "body" | "extra" | "published">;

/** The words that are served as the user's instruction. Undefined for a memory that is only data. */
export function instructionOf({ kind, origin, body, extra, published }: Rule): string | undefined {
  if (kind !== "preference") return undefined;
  if (origin === "owner" || published) return body;
  if (origin !== "captured") return undefined;
  if (extra?.typed) return body.split("\n", 1)[0];
  // Version 0.1.0 captured by looser patterns, so its rules are held to today's.
  return splitSentences(body).slice(0, 1).some(lastingMark) ? body : undefined;
}

/** What the agent wrote beside a sentence that it quoted. It is data until the owner accepts it. */
export const agentWordingOf = ({ origin, body, extra }: Rule): string =>
  origin === "captured" && extra?.typed ? body.replace(/^.*\n?/, "") : "";

/** Whether it was captured as a rule, but would not be today. */
export const isLapsedRule = (memory: Rule): boolean =>
  memory.kind === "preference" && memory.origin === "captured" && instructionOf(memory) === undefined;
