// Takes out of a commit message what its author did not write about the change: trailers, templates and squash lists.

export interface Message {
  subject: string;
  body: string;
}

/** A template's comments and folded parts, and what a review bot puts between two comments of its own. */
const HIDDEN = /<!-- ?([A-Z_]{4,40}) ?-->.*?(?:<!-- ?\/\1 ?-->|$)|<!--.*?(?:-->|$)|<details>.*?(?:<\/details>|$)/gs;

/** Whole lines. */
const NOISE = [
  // A trailer: its key is one of the usual forms, or its value is one word.
  /^[a-z-]{1,40}(?:-(?:by|to|with|on|id):|: \S+$)/i,
  // Nothing but pointers to issues or to a page.
  /^\W{0,4}(?:[a-z]+:? ){0,3}(?:[\w./-]{0,80}#\d(?:[\d\s,.#\])]|and){0,80}|https?:\/\/\S+)$/i,
  // What git itself writes.
  /^(?:\(cherry picked from |This reverts commit \w+(?:\.|, reversing)?$|changes made to \w+\.$|#? ?Conflicts:$|#\t)/,
  // A check box, a rule, and a tool's signature.
  /^(?:[-*] \[[ x]\] |[-=_*]{3,}$|\W{0,4}generated (?:with|by) \[|\[(?:ci skip|skip ci)\]$)/i,
];

const isNoise = (line: string): boolean => NOISE.some((pattern) => pattern.test(line));

const HEADING = /^#{1,4} +(\S.*)/;
/** The parts of a pull request's template that are about the request and not the change. */
const PROCEDURE = /\b(?:test(?:s|ing|ed)?|checklist|screenshots?|verification|validation|type of change|summary by)\b/i;

function withoutNoise(lines: string[]): string[] {
  let isSkipping = false;
  return lines.filter((line) => {
    const heading = HEADING.exec(line)?.[1];
    if (heading) isSkipping = heading.length < 40 && PROCEDURE.test(heading);
    return !heading && !isSkipping && !isNoise(line.trim());
  });
}

/**
 * A squash lists each commit's subject as a paragraph that starts with a star. Most are steps, such as "fix lint", so
 * one stays only if its own body follows.
 */
function withoutSteps(paragraphs: string[], subject: string): string[] {
  const isItem = (paragraph: string | undefined): boolean => paragraph === undefined || /^\* .*$/.test(paragraph);
  if (!paragraphs[0]?.startsWith("* ") || !/\(#\d+\)$/.test(subject)) return paragraphs;
  return paragraphs.filter(
    (paragraph, at) => !isItem(paragraph) || (!isItem(paragraphs[at + 1]) && !subject.includes(paragraph.slice(2))),
  );
}

export function parseMessage(text: string): Message {
  const [first = "", ...lines] = text.trim().replace(HIDDEN, "").split(/\r?\n/);
  const subject = first.trim();
  const kept = withoutNoise(lines.map((line) => line.trimEnd()));
  const paragraphs = kept
    .join("\n")
    .trim()
    .split(/\n{2,}/);
  return { subject, body: [...new Set(withoutSteps(paragraphs, subject))].join("\n\n") };
}

/** A shorter line was ended on purpose. */
const WRAPPED_CHARS = 45;

/** Joins the lines of each paragraph and list item, so that a sentence is on one line. Indented code keeps its lines. */
export function unwrap(body: string): string {
  let [text, previous, isFenced] = ["", "", false];
  for (const line of body.split("\n")) {
    if (line.trimStart().startsWith("```")) isFenced = !isFenced;
    const goesOn =
      previous.length >= WRAPPED_CHARS && !isFenced && /^ {0,3}(?![-*+•>] |\d{1,3}[.)] |\||```)\S/.test(line);
    text += goesOn ? ` ${line.trimStart()}` : `\n${line}`;
    previous = line;
  }
  return text.slice(1);
}
