/** A line that the user wrote, as opposed to one that they pasted. */
export interface TypedLine {
  text: string;
  isItem: boolean;
}

const FENCE = /^\s*(```|~~~|"""|'''|\/\*)/;
const BULLET = /^\s*(?:[-*•–]|\d{1,2}[.)]|[a-z]\))\s+/;
const DIFF_START = /^(?:diff --git |@@ |--- a\/|\+\+\+ b\/)/;
const DIFF_LINE = /^(?:[-+ @\\]|index |$)/;
const CODE_OR_LOG =
  /^(?: {4}|\t)|^\s*(?:[>$|+{}<[@✓✗×●⚠]|#[^#]|\/\/|-- |\* @|\d+[:/-]\d|\d+ *\||at \S+ \(|(?:const|def|fn|func) \w+ ?[=(]|import .* from ['"]|[A-Z]{3,5} {2}|(?:ERROR|WARN(?:ING)?|INFO|DEBUG|FAIL|TODO|FIXME)\b|(?:\w*[eE]rror|\w*[wW]arning|hint|help|fatal|remote):|npm (?:ERR|WARN|warn)|\S+:\d+)|[{};]\s*$|\S {2,}(?:error|warning) /;
const ANNOUNCES_PASTE =
  /\b(?:here(?:'s| is| are)(?! (?:how (?:we|i)|(?:our|my|the|some|a few) (?:\w+ )?(?:rules|conventions|preferences)))|says?|said|wrote|reads|pasted?|output|logs?|errors?|issue|ticket|readme|e-?mail|message|comment(?:s|ed)?|replied|feedback|excerpt|article|docs?|spec|translate|summari[sz]e|proofread|rewrite|reword|rephrase|(?:this|following) (?:text|paragraph|section|draft)|from (?:the|their|slack))\b[^:.]{0,70}:\s*$|(?:翻译|翻訳|번역|tradu[cizs]|übersetz|dịch).{0,40}[:：]\s*$/i;
const OWN_RULES = /\b(?:rules?|conventions?|preferences?|from now on|going forward) (?:for|on|about)\b|^from now on/i;
const ISSUE_TEMPLATE = /^[#*\s]*(?:steps to reproduce|(?:expected|actual) (?:behaviou?r|result)|describe the bug)/i;

/** Removes elements with what they hold: injected context and pasted markup alike. */
function withoutElements(text: string): string {
  const lastClose = new Map<string, number>();
  for (const close of text.matchAll(/<\/([a-z][\w-]{0,40})>/gi)) lastClose.set(close[1] as string, close.index);
  let kept = "";
  let from = 0;
  for (const { 1: name = "", index } of text.matchAll(/<([a-z][\w-]{0,40})(?: [^<>]{0,200})?>/gi)) {
    if (index < from) continue;
    const isClosed = (lastClose.get(name) ?? -1) > index;
    // A client may cut our own block short, and none of it is the user's.
    if (!isClosed && name === "kedge-memory") return kept + text.slice(from, index);
    if (!isClosed) continue;
    kept += `${text.slice(from, index)}\n`;
    from = text.indexOf(`</${name}>`, index) + name.length + 3;
  }
  return kept + text.slice(from);
}

/** The text without curled apostrophes and marks for bold, which is how rules are cut from it. */
export function asTyped(text: string): string {
  return text.replaceAll("’", "'").replaceAll("**", "");
}

/** Whether what follows these words is someone else's text. */
export function announcesPaste(text: string): boolean {
  return ANNOUNCES_PASTE.test(text.slice(-160)) && !OWN_RULES.test(text);
}

/** The user's own lines, in paragraphs. */
export function typedParagraphs(prompt: string): TypedLine[][] {
  const paragraphs: TypedLine[][] = [[]];
  let fenceEnd: string | undefined;
  let inDiff = false;
  let paste: "announced" | "running" | undefined;
  for (const line of withoutElements(prompt).split(/\r?\n/)) {
    const head = line.slice(0, 300).replace(/(?<=\S)\s{3,}/g, "  ");
    if (fenceEnd) {
      if (line.includes(fenceEnd)) fenceEnd = undefined;
      continue;
    }
    const fence = FENCE.exec(head);
    inDiff = DIFF_START.test(head) || (inDiff && DIFF_LINE.test(head));
    const paragraph = paragraphs.at(-1) as TypedLine[];
    if (fence) {
      const end = fence[1] === "/*" ? "*/" : (fence[1] as string);
      if (!line.includes(end, fence[0].length)) fenceEnd = end;
      paste = undefined;
    } else if (line.trim() === "") {
      if (paste === "running") paste = undefined;
      if (paragraph.length > 0 && !paragraph.at(-1)?.text.endsWith(":")) paragraphs.push([]);
    } else if (ISSUE_TEMPLATE.test(head) || (paste && /^(?:#{1,4} |---)/.test(head))) {
      // A pasted document has blank lines of its own, so nothing marks its end.
      break;
    } else if (paste) {
      paste = "running";
    } else if (!inDiff && !CODE_OR_LOG.test(head)) {
      const text = asTyped(line.replace(BULLET, "")).trim();
      paragraph.push({ text, isItem: BULLET.test(head) });
      if (text.endsWith(":") && announcesPaste(text)) paste = "announced";
    }
  }
  return paragraphs;
}
