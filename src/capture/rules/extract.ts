import { type Clause, clauseOf } from "./clause.ts";
import { isAboutCraft, isLasting, isOrder, isPassing, isTask, isTimeBoxed, MALFUNCTION, TROUBLE } from "./english.ts";
import { sentencesOf } from "./sentences.ts";
import { announcesPaste, type TypedLine, typedParagraphs } from "./typed.ts";

/** Nobody types a longer sentence as a rule, and the bound keeps every pattern's cost fixed. */
const LONGEST_SENTENCE = 500;

const HEADS_RULES =
  /\b(?:(?<!validation |business |lint |game )rules|conventions|preferences|guidelines|standards|(?:code|coding|house) style|how (?:we|i) (?:work|do|like)|remember|keep in mind|to know about|from now on|going forward)\b/;
const HEADS_TASK = /\b(?:requirements?|criteria|constraints|todo|tasks?|steps|spec|should|needs? to|must)\b/;
const ASKS_FOR_FEATURE =
  /^(?:(?:please|now|ok|let'?s|can you|could you|help me) )*(?:add|implement|create|build|write|make(?! sure)|design|generate|refactor|rewrite|convert|port|set up|extend|(?:i|we) (?:need|want)(?= an?\b)) /;
const DANGLING =
  /^(?:\S+ ){0,5}?(?:do|doing|use|touch|edit|change|run|modify|call|commit|keep|write|delete|import|put|like|does|handle) (?:it|them|that(?= again| any|\W*$| from| in| way| for)|this(?= again| any|\W*$| from| in| way| for)|those|these)\b|^(?:that|this|it)(?:'s| is)\b(?! (?:\w+ )?(?:important|crucial|essential) (?:that|to)| an? \S+ (?:shop|project))/;
const HABIT = /\byou (?:keep|(?:always|constantly) (?:forget|add|use|do))\b|^(?:why .*)?\byou\b.* again\W*$/;
const CHANGES_TOPIC = /^(?:also|btw|by the way|oh and|ps|fyi)\b/;
const NEGATIVE = /^(?:please )?(?:don'?t|do not|stop|never|avoid|we (?:don'?t|do not|never))\b/;
const ALTERNATIVE =
  /^(?:we |just |please )?(?:always )?(?:use|prefer|go through)\b|^we (?:always|only)\b|\binstead\W*$/;
const NAMES_NOTHING =
  /^(?:[ -/:-@]|\b(?:please|remember|that|that's|this|it|is|do|don't|so|always|never|ever|again|from|now|on|going|forward|for|in|the|future|next|time|keep|mind|a|our|rule|convention|no|exceptions|way|like)\b)*$/;

/** What the rest of the prompt says about the sentences in hand. */
interface Setting {
  heading: "rules" | "task" | undefined;
  asksForFeature: boolean;
  /** In a bug report, "we use Redis" is background. */
  reportsTrouble: boolean;
  isTimeBoxed: boolean;
  /** After "you keep ...", a bare order corrects a habit. */
  complainsOfHabit: boolean;
}

function isRule({ strength, plain }: Clause, setting: Setting): boolean {
  if (!strength) return false;
  if (setting.heading === "task" || setting.isTimeBoxed) return strength === "certain" && isLasting(plain);
  // Straight after a request for a feature, "never block health checks" describes that feature.
  if (setting.asksForFeature && /^(?:always|never)\b/.test(plain) && !isAboutCraft(plain)) return false;
  if (strength === "certain" || setting.heading === "rules") return true;
  if (setting.complainsOfHabit && isOrder(plain) && !isTask(plain)) return true;
  if (strength !== "likely") return false;
  if (/^(?:we|our)\b/.test(plain))
    return !setting.reportsTrouble || NEGATIVE.test(plain) || /\b(?:all|every|only)\b/.test(plain);
  return !setting.asksForFeature;
}

/** Whether the second sentence says what to do in place of what the first forbids, or the reverse. */
function isPair(first: Clause, second: Clause): boolean {
  if (second.before || !first.strength || !second.strength) return false;
  return NEGATIVE.test(first.plain) && !NEGATIVE.test(second.plain) && ALTERNATIVE.test(second.plain);
}

/** The rule with the words that its "it" or "that" stands for, or nothing if they are not there. */
function standingAlone(clause: Clause, sentence: string, previous: Clause | undefined): string | undefined {
  const isEmpty = NAMES_NOTHING.test(clause.plain);
  const pointer = DANGLING.exec(clause.plain)?.[0];
  const hasOwnAntecedent = pointer && /^(?:if|when|for|before|after|any|every)|,.*,| and /.test(pointer);
  if (!isEmpty && (!pointer || hasOwnAntecedent)) return clause.text;
  if (clause.before.split(" ").length > 3 && !isTask(clause.before)) return sentence;
  if (!previous || previous.plain.split(" ").length < 3 || NAMES_NOTHING.test(previous.plain)) return undefined;
  return isTask(previous.plain) || previous.plain.endsWith("?") ? undefined : `${previous.text} ${clause.text}`;
}

function rulesInLine(line: TypedLine, setting: Setting): string[] {
  const rules: string[] = [];
  let previous: Clause | undefined;
  let isPreviousKept = false;
  for (const sentence of sentencesOf(line.text)) {
    if (sentence.text.length > LONGEST_SENTENCE) continue;
    const colon = sentence.plain.indexOf(": ");
    const label = sentence.plain.slice(0, colon + 1);
    if (label && announcesPaste(label) && !clauseOf({ text: label, plain: label }).strength) break;
    const clause = clauseOf(sentence);
    if (CHANGES_TOPIC.test(sentence.plain) && clause.strength === "certain") setting.asksForFeature = false;
    const isListed =
      setting.heading === "rules" &&
      ![isTask, isTimeBoxed, isPassing].some((is) => is(clause.plain)) &&
      !clause.plain.endsWith("?");
    const isOwnRule = isRule(clause, setting) || (isListed && line.isItem && !previous);
    let rule: string | undefined;
    if (previous && isPair(previous, clause) && (isOwnRule || isPreviousKept)) {
      rule = `${isPreviousKept ? rules.pop() : previous.text} ${clause.text}`;
    } else if (isOwnRule) {
      rule = standingAlone(clause, sentence.text, previous);
      if (isPreviousKept && previous && rule?.startsWith(`${previous.text} `)) rules.pop();
    }
    if (rule) rules.push(rule.replace(/[,;:]$|(?<=^[^(]*)\)\.?$/, ""));
    else setting.asksForFeature ||= ASKS_FOR_FEATURE.test(sentence.plain);
    setting.isTimeBoxed ||=
      !rule && /^(?:just |only )?(?:for|in) (?:this|now|today)/.test(sentence.plain) && isTimeBoxed(sentence.plain);
    setting.complainsOfHabit = HABIT.test(sentence.plain);
    [previous, isPreviousKept] = [clause, rule !== undefined];
  }
  return rules;
}

function headingOf(line: string): Setting["heading"] {
  const plain = line.slice(-LONGEST_SENTENCE).toLowerCase();
  if (isTimeBoxed(plain)) return "task";
  if (HEADS_RULES.test(plain) || /^in (?:this|our) \w+(?: we)?:$/.test(plain)) return "rules";
  return HEADS_TASK.test(plain) || ASKS_FOR_FEATURE.test(plain) ? "task" : undefined;
}

/** The rules and corrections in a prompt that should hold in later sessions, in the user's own words. */
export function extractRules(prompt: string): string[] {
  const rules = new Set<string>();
  const setting: Setting = {
    heading: undefined,
    asksForFeature: false,
    reportsTrouble: false,
    isTimeBoxed: false,
    complainsOfHabit: false,
  };
  for (const paragraph of typedParagraphs(prompt)) {
    const reportsTrouble = paragraph.some(({ text }) =>
      [MALFUNCTION, TROUBLE].some((cue) => cue.test(text.toLowerCase())),
    );
    Object.assign(setting, { heading: undefined, isTimeBoxed: false, complainsOfHabit: false, reportsTrouble });
    for (const [at, line] of paragraph.entries()) {
      if (!line.isItem && paragraph[at - 1]?.isItem) setting.heading = undefined;
      const isHeading = !line.isItem && (line.text.endsWith(":") || paragraph[at + 1]?.isItem === true);
      const stated = isHeading ? { ...line, text: line.text.replace(/(?<=^|[.!?] )[^.!?]{0,200}:$/, "") } : line;
      for (const rule of rulesInLine(stated, setting)) rules.add(rule);
      if (isHeading) setting.heading = headingOf(line.text);
    }
  }
  return [...rules];
}
