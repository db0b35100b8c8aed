import { oneLine } from "../../model/text.ts";
import { statementsOf } from "./statements.ts";

/** One instruction: a paragraph or list item, or a route's directive. */
export interface Passage {
  /** The heading above it, or its route. */
  heading: string;
  text: string;
  statements: string[];
  /** Words and path patterns that call for a route. */
  triggers?: string[];
}

/** A heading or lead-in whose items are all things not to do. */
const PROHIBITS =
  /^\W*(?:(?:things|what) (?:to )?)?(?:never|do not|don'?ts?|avoid|not to do|forbidden)(?: do)?(?: this| these)?\W*$/i;
const LIST_ITEM = /^\s*(?:[-*+]|\d+[.)])\s+/;

function blocksOf(markdown: string): string[] {
  const blocks: string[] = [];
  let isFenced = false;
  let isOpen = false;
  for (const line of markdown.split("\n")) {
    const isFence = /^\s*(?:```|~~~)/.test(line);
    const isHeading = !isFenced && /^#+\s/.test(line);
    if (isFence) isFenced = !isFenced;
    // Code belongs to the words that lead up to it.
    else if (isFenced && blocks.length > 0 && !/^#+\s/.test(blocks.at(-1) ?? ""))
      blocks[blocks.length - 1] += ` ${line}`;
    else if (isOpen && line.trim() && !isHeading && !LIST_ITEM.test(line) && !line.startsWith("|"))
      blocks[blocks.length - 1] += ` ${line}`;
    else if (line.trim()) blocks.push(isFenced ? ` ${line}` : line);
    isOpen = line.trim() !== "" && !isHeading && !isFence;
  }
  return blocks;
}

export function passagesOf(markdown: string): Passage[] {
  const passages: Passage[] = [];
  let heading = "";
  let leadIn = "";
  // A comment that is never closed is text, as where a file only mentions `<!--`.
  const closed = markdown.replace(/<!--.*?(-->|$)/gs, (comment, end) => (end ? "" : comment));
  for (const block of blocksOf(closed)) {
    const text = oneLine(block.replace(LIST_ITEM, ""));
    if (/^#+\s/.test(block)) {
      heading = text.replace(/^#+\s*/, "");
      leadIn = "";
    } else if (!LIST_ITEM.test(block) && PROHIBITS.test(text)) leadIn = text;
    else if (!/^(?:[-=|:*_ ]*|@\S+)$/.test(text)) {
      if (!LIST_ITEM.test(block)) leadIn = "";
      const statements = statementsOf(text, PROHIBITS.test(leadIn || heading));
      passages.push({ heading, text: `${leadIn} ${text}`.trim(), statements });
    }
  }
  return passages;
}
