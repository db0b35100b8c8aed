// Picks from an agent's reply what is worth coming back to: its conclusion, cause and next step.
import { isQuestion, splitSentences } from "../../model/sentences.ts";
import { oneLine, shorten } from "../../model/text.ts";

const LONGEST_REPLY = 32_000;
const LONGEST_STATEMENT = 1000;
/** With less room than this, only a fragment would still fit. */
const SHORTEST_ROOM = 60;
const LEAD_CHARS = 450;
const LONGEST_STATUS = 100;

const CAUSE =
  /\b(?:root cause|causes?:|caused by|because|due to|the reason|turn(?:s|ed) out|the (?:\w+ )?(?:issue|problem|bug|cause|culprit)(?::| (?:is|was)\b))|原因|理由|因为/i;
const DECISION =
  /\b(?:decision|decided|conclusion|verdict|chose|went with|instead of|rather than|recommend\w*|the fix|fixed (?:by|it)|bottom line|in short|tl;dr)\b|結論|方針|结论/i;
const NEXT_STEP =
  /\b(?:next steps?|next:|remain(?:s|ing)|still (?:needs?|fails?|failing|open|missing)|not yet|follow-up|todo|you(?:'ll| will)? need to|left to do)\b|次の|残り|下一步/i;
const SUMMARY = /\b(?:summary|changes|changed|implemented|findings|fix(?:es|ed)?)\b|概要|変更|修正/i;

/** What the agent says of its own doings, to the user's face or on the way to an answer. */
const TALK =
  /^(?:(?:now|first|next|ok|okay|good|great|perfect),? )?(?:let me|let's|i'll|i will|i'm going to|i(?: now)? (?:have|understand|see) (?:a|all|the|what|enough|everything)|here(?:'s| is| are)|would you like|want me to|shall i|should i|do you want|let me know|feel free|is there anything|you're (?:\w+ )?(?:right|welcome)|(?:glad|happy) to|enjoy|have a (?:good|great|nice)|i (?:don't|do not) have access|i(?:'m| am) (?:not able|unable)|no response)\b/i;
const COURTESY =
  /^(?:(?:all )?(?:done|clean|good|set|green)|perfect|great|excellent|good (?:question|idea|catch|point|morning)|sure(?: thing)?|ok|okay|understood|noted|got it|thanks|thank you|no problem|sounds good|hello|hi)\W*$/i;
/** A status report, such as "all tests pass": true for a minute, and the same in every turn. */
const STATUS =
  /\b(?:tests?|checks?|lint\w*|build|hooks?|they|everything|all)\b.{0,200}\b(?:pass\w*|clean\w*|succe\w+|green)\b|^(?:\w+ ){0,3}(?:committed|pushed|merged)\b|\b(?:pr|pull request) (?:\S+ )?(?:created|opened|updated)\b/i;

interface Statement {
  text: string;
  weight: number;
}

const weightOf = (text: string): number => (CAUSE.test(text) || DECISION.test(text) ? 4 : NEXT_STEP.test(text) ? 3 : 0);

function isStatement(sentence: string): boolean {
  // With the flag `i`, V8 would take milliseconds to compile so wide a range.
  if (!/[A-Za-z\u0080-\uffff]/.test(sentence)) return false;
  if (weightOf(sentence) > 0) return true;
  // A status may be tacked on to a real conclusion.
  const isStatus = sentence.length <= LONGEST_STATUS && STATUS.test(sentence.split(/, and |; /, 1)[0] ?? "");
  return !isStatus && !TALK.test(sentence) && !COURTESY.test(sentence) && !isQuestion(sentence);
}

/** Removes code blocks, except a short one, which is often the answer itself, such as a command. */
export const withoutCode = (reply: string): string =>
  reply.replace(/```.*\n?([\s\S]*?)(?:```|$)/g, (_, code: string) =>
    /^.{1,120}$/.test(code.trim()) ? `\`${code.trim()}\`` : "",
  );

/** Two stars are also a power and a glob, so only a pair around words is markup. */
export const withoutBold = (text: string): string =>
  text.replace(/(?<![\w*/])\*\*(?![\s/])([^*]{1,400})\*\*(?![\w/])/g, "$1");

function statementsOf(reply: string): Statement[] {
  const half = LONGEST_REPLY / 2;
  const prose = withoutCode(reply);
  const read = prose.length > LONGEST_REPLY ? `${prose.slice(0, half)}\n${prose.slice(-half)}` : prose;
  const statements: Statement[] = [];
  // Text under a heading such as "Root cause" takes that heading's weight, whatever its own words.
  let section = 0;
  for (const line of read.split("\n").map(oneLine)) {
    const text = withoutBold(line.replace(/^(?:#+|[-*•>]|\d+[.)]) /, ""));
    const isHeading = /^#+ |^\*\*[^*]{1,60}\*\*:?$/.test(line);
    if (isHeading || text.endsWith(":")) section = weightOf(text.slice(-80)) - 1;
    if (section < 0) section = SUMMARY.test(text.slice(-80)) ? 1 : 0;
    if (isHeading || line.startsWith("|")) continue;
    for (const sentence of splitSentences(text).filter(isStatement))
      statements.push({ text: shorten(sentence, LONGEST_STATEMENT), weight: Math.max(weightOf(sentence), section) });
  }
  return statements;
}

/** Whether a text gives a cause, a decision or a next step. */
export const concludes = (text: string): boolean => weightOf(text) > 0;

/** Joins statements into a paragraph, with semicolons after list items that have no stop of their own. */
const asParagraph = (statements: Statement[]): string =>
  statements
    .map(({ text }, at) => (at === statements.length - 1 || /[.!?:;…。！？]\W{0,2}$/.test(text) ? text : `${text};`))
    .join(" ");

/** The likeliest first: what is marked, and then the answer at the reply's start, or the finding at its end. */
function byWorth(all: Statement[]): Statement[] {
  const strong = all.filter(({ weight }) => weight > 2).toReversed();
  const summary = all.filter(({ weight }) => weight > 0 && weight <= 2);
  const marked = [...strong, ...summary].sort((a, b) => b.weight - a.weight);
  // A reply that builds up to its conclusion opens with the way there.
  if (strong.length > 0 && all.indexOf(strong.at(-1) as Statement) >= (2 / 3) * all.length) return marked;
  return [...new Set([...marked.slice(0, 2), ...all.slice(0, 2), ...marked, ...all.toReversed()])];
}

/** Those of the ranked statements that fit, and always the first. */
function fitting(ranked: Statement[], size: number): Statement[] {
  let room = size;
  return ranked.filter(({ text }, at) => {
    const fits = at === 0 || (room >= SHORTEST_ROOM && text.length <= room);
    if (fits) room -= text.length + 2;
    return fits;
  });
}

/**
 * The reply's own sentences, whole: as many as fit in `size` characters, and at least one. Empty if it says nothing
 * that lasts. A list shows only the start, so the best come first, and the rest after them.
 */
export function conclusionOf(reply: string, size: number): string {
  const all = statementsOf(reply);
  const whole = asParagraph(all);
  if (whole.length <= Math.min(size, LEAD_CHARS)) return whole;
  const ranked = byWorth(all);
  const chosen = whole.length <= size ? all : fitting(ranked, size);
  const lead = fitting(
    ranked.filter((one) => chosen.includes(one)),
    LEAD_CHARS,
  );
  const rest = all.filter((one) => chosen.includes(one) && !lead.includes(one));
  return asParagraph([...all.filter((one) => lead.includes(one)), ...rest]);
}
