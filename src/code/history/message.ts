// Takes out of a commit message what its author did not write about the change: trailers, templates and squash lists.
import { givesReason } from "./reason.ts";

export interface Message {
  subject: string;
  body: string;
}

/** A template's comments and folded parts, and what a review bot puts between two comments of its own. Code is passed over. */
const HIDDEN =
  /`[^`\n]{1,200}`|<!-- ?([A-Z_]{4,40}) ?-->.*?(?:<!-- ?\/\1 ?-->|$)|<!--.*?(?:-->|$)|<details>.*?(?:<\/details>|$)/gs;

/** A mark that is never closed may be a stray one, before the author's own words. */
const withoutHidden = (text: string): string =>
  text.replace(HIDDEN, (part) =>
    part.startsWith("`") || (!/(?:-->|<\/details>)$/.test(part) && givesReason(part)) ? part : "",
  );

/** A line that would be shorter than this with the next word on it was ended on purpose. */
const WRAPPED_CHARS = 50;
const OPENS_BLOCK = /^\s*(?:[-*+•>] |#{1,4} |\d{1,3}[.)] |\||```)/;

function continues(previous: string, line: string): boolean {
  const [word = ""] = line.trim().split(" ", 1);
  return previous !== "" && word !== "" && previous.length + word.length >= WRAPPED_CHARS && !OPENS_BLOCK.test(line);
}

const isFence = (line: string): boolean => line.trimStart().startsWith("```");

/** A line that is noise wherever it stands: a trailer, what git itself writes, or a rule. */
const NOISE_LINE =
  /^(?:[A-Za-z-]{1,40}-(?:(?:by|to|with|on|id|[A-Z][A-Za-z]{0,40}):|[a-z]{1,40}: \S+$)|\(cherry picked from |This reverts commit \w+(?:\.|, reversing)?$|changes made to \w+\.$|#? ?Conflicts:$|#\t|[-=_*]{3,}$|\[(?:ci skip|skip ci)\]$)/;
/** Noise that may be wrapped over several lines: a check box, a picture, or a tool's signature. */
const NOISE_ITEM = /^(?:[-*] \[[ xX]\] |<img\b|!\[|[\W_]{0,4}Generated (?:with|by) (?:\[|[A-Z][\w ]{0,20}$))/;
/** Nothing but pointers to issues or to a page. */
const POINTER =
  /^\W{0,4}(?:[a-z]+:? ){0,3}(?:[\w./-]{0,80}#\d(?:[\d\s,.#\])]|and){0,80}|(?:\[[^\]]{1,40}\]\()?https?:\/\/\S+)$/i;

const HEADING = /^#{1,4} +(\S.*)/;
/** The parts of a pull request's template that are about the request and not the change. */
const PROCEDURE = /\b(?:test(?:s|ing|ed)?|checklist|screenshots?|verification|type of change|summary by)\b/i;

function opensProcedure(heading: string, lines: string[], at: number): boolean {
  if (heading.length >= 40 || !PROCEDURE.test(heading) || /\bwhy\b/i.test(heading)) return false;
  let end = at + 1;
  while (end < lines.length && !HEADING.test(lines[end] ?? "")) end++;
  return !lines.slice(at, end).some((line) => givesReason(line) && !NOISE_ITEM.test(line));
}

/** A sentence may start as a trailer does. A person's name may be a word for a reason. */
function isNoiseLine(line: string, next = ""): boolean {
  if (!NOISE_LINE.test(line)) return false;
  return (
    /^\S{1,40}-by:/i.test(line) ||
    !givesReason(continues(line, next) && !NOISE_LINE.test(next) ? `${line} ${next}` : line)
  );
}

function withoutNoise(lines: string[]): string[] {
  let [isFenced, isInProcedure, isInItem] = [false, false, false];
  return lines.filter((line, at) => {
    if (isFence(line)) isFenced = !isFenced;
    if (isFenced || line === "") return !isInProcedure;
    const heading = HEADING.exec(line)?.[1];
    if (heading) isInProcedure = opensProcedure(heading, lines, at);
    const previous = lines[at - 1] ?? "";
    isInItem = NOISE_ITEM.test(line) || (isInItem && previous !== "" && !OPENS_BLOCK.test(line));
    if (heading) return givesReason(heading);
    if (isInProcedure || isInItem || isNoiseLine(line, lines[at + 1])) return false;
    // A pointer may also be the end of a sentence.
    return !POINTER.test(line) || (continues(previous, line) && !previous.endsWith("."));
  });
}

/**
 * A squash lists each commit's subject as a paragraph that starts with a star. Most are steps, such as "fix lint", so
 * one stays only if it gives a reason or its own body follows.
 */
function withoutSteps(paragraphs: string[], subject: string): string[] {
  const isItem = (paragraph: string | undefined): boolean => paragraph === undefined || /^\* .*$/.test(paragraph);
  if (!paragraphs[0]?.startsWith("* ") || !/\(#\d+\)$/.test(subject)) return paragraphs;
  return paragraphs.filter(
    (paragraph, at) =>
      !isItem(paragraph) ||
      ((givesReason(paragraph) || !isItem(paragraphs[at + 1])) && !subject.includes(paragraph.slice(2))),
  );
}

export function parseMessage(text: string): Message {
  const [first = "", ...lines] = withoutHidden(text.trim()).split(/\r?\n/);
  const subject = first.trim();
  const kept = withoutNoise(lines.map((line) => line.trimEnd()));
  const paragraphs = kept
    .join("\n")
    .trim()
    .split(/\n{2,}/);
  return { subject, body: [...new Set(withoutSteps(paragraphs, subject))].join("\n\n") };
}

/** The paragraphs that are not lists. */
export const proseOf = (body: string): string =>
  body
    .split("\n\n")
    .filter((paragraph) => !paragraph.split("\n").some((line) => OPENS_BLOCK.test(line)))
    .join("\n\n");

/** Joins the lines of each paragraph and list item, so that a sentence is on one line. Indented code keeps its lines. */
export function unwrap(body: string): string {
  let [text, previous, isFenced, isIndented] = ["", "", false, false];
  for (const line of body.split("\n")) {
    if (isFence(line)) isFenced = !isFenced;
    isIndented = /^(?: {4}|\t)/.test(line) && (isIndented || previous === "" || previous.endsWith(":"));
    text += !isFenced && !isIndented && continues(previous, line) ? ` ${line.trimStart()}` : `\n${line}`;
    previous = line;
  }
  return text.slice(1);
}
