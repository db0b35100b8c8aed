// Tells what a person typed from what they pasted. No client marks a paste reliably, so this goes by its look.
import { sha256Hex } from "../../ledger/hash.ts";
import { splitSentences } from "../../model/sentences.ts";
import { oneLine, visible } from "../../model/text.ts";

/** Past this much prose, a prompt is a document or a template, and only its first line can have been typed. */
const LONGEST_TYPED = 2000;
const LONGEST_PROMPT = 64 * 1024;
const LINE_CHARS = 300;

const FENCE = /^\s*(```|~~~|"""|''')/;
const BULLET = /^\s*(?:[-*•–]|\d{1,2}[.)])\s+/;
const ELEMENT = /<([a-z][\w-]{0,40})(?: [^<>]{0,200})?>/gi;
const CODE_OR_LOG =
  /^(?: {2}|\t)(?!\s*(?:[-*•]|\d+[.)]) )|^\s*(?:[>$|+{}<[@✓✗×●⏺⎿⚠]|\/[/*]|-- |-\S|\d+[:/-]\d|at \S+ \(|(?:ERROR|WARN(?:ING)?|INFO|DEBUG|FAIL|TODO|FIXME)\b|(?:\w*[eE]rror|\w*[wW]arning|hint|help|fatal|remote):|npm (?:ERR|WARN|warn|error)|\S+:\d+)|[{};]\s*$/;
/** A heading, a comment, front matter or a diff. What follows has blank lines of its own, so nothing marks its end. */
const STARTS_DOCUMENT = /^(?:#{1,4} |---|diff --git |@@ )/;
/** A colon after one of these words leads into someone else's text. */
const INTRODUCES_PASTE =
  /\b(?:here(?:'s| is| are)|following|below|th(?:is|ese)(?=:)|says?|said|wrote|reads|pasted?|output|logs?|errors?|issue|ticket|readme|e-?mail|message|comments?|replied|feedback|review|docs?|spec|look at|translate|summari[sz]e|proofread)\b[^:.]{0,70}:(?=\s|$)/i;
const OWN_WORDS = /^\W*(?:remember\b|from now on|going forward)|\b(?:my|our|ground) rules?\b/i;

/** Removes elements with what they hold: injected context and pasted markup alike. */
function withoutElements(text: string): string {
  let kept = "";
  let from = 0;
  const lastClose = new Map([...text.matchAll(/<\/([a-z][\w-]{0,40})[ >]/gi)].map((close) => [close[1], close.index]));
  for (const { 1: name = "", index } of text.matchAll(ELEMENT)) {
    if (index < from || (lastClose.get(name) ?? -1) < index) continue;
    kept += `${text.slice(from, index)}\n`;
    // The last closing tag, since a paste may hold one of its own. Claude Code's has attributes.
    from = text.indexOf(">", lastClose.get(name)) + 1 || text.length;
  }
  return kept + text.slice(from);
}

/** The sentences of a prompt that the person seems to have typed, in order. */
export function typedSentences(prompt: string): string[] {
  const lines: string[] = [];
  let fence: string | undefined;
  let paste: "ahead" | "log" | undefined;
  for (const line of withoutElements(visible(prompt)).trim().slice(0, LONGEST_PROMPT).split("\n")) {
    const head = line.slice(0, LINE_CHARS);
    const opening = fence ? undefined : FENCE.exec(head);
    if (opening) {
      fence = line.includes(opening[1] as string, opening[0].length) ? undefined : opening[1];
      paste = undefined;
    } else if (fence) {
      if (line.includes(fence)) fence = undefined;
    } else if (line.trim() === "") {
      if (paste === "log") paste = undefined;
    } else if (paste === "log" || (CODE_OR_LOG.test(head) && !STARTS_DOCUMENT.test(head))) {
      paste &&= "log";
    } else if (paste || STARTS_DOCUMENT.test(head)) {
      break;
    } else {
      const text = line.replace(BULLET, "");
      const intro = OWN_WORDS.test(text) ? null : INTRODUCES_PASTE.exec(text);
      lines.push(intro ? text.slice(0, intro.index + intro[0].length) : text);
      if (intro) paste = "ahead";
    }
  }
  const typed = lines.join("\n").length > LONGEST_TYPED ? lines.slice(0, 1) : lines;
  return typed
    .filter(({ length }) => length <= LONGEST_TYPED)
    .flatMap(splitSentences)
    .map(oneLine);
}

/** Without the differences that copying makes: case, spacing, curled quotation marks and a final stop. */
export const comparable = (text: string): string =>
  oneLine(text)
    .toLowerCase()
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/[.!。！]$/, "");

export const sentenceHash = (sentence: string): string => sha256Hex(comparable(sentence)).slice(0, 16);
