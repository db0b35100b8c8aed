import type { Anchor } from "../../model/schemas.ts";
import { changeSince } from "../sketch.ts";
import { printOf, Region, type Source } from "../source.ts";
import type { Definition } from "../syntax/outline.ts";
import { shapeOf } from "../tokens.ts";
import { assessRegion, nameOf, STALE_SHARE } from "./assess.ts";
import type { Verdict } from "./verdict.ts";

/** Comments found by pattern can differ a little from the parser's, so a count this near the limit settles nothing. */
const MARGIN = 0.05;
const HEAD_PIECES = /[\w$.]+|\S/g;
const LONGEST_HEAD_CHARS = 8000;
const MOST_PLACES = 200;

/** Where a head of `print` that starts at `start` ends, if it is there. */
function headEnd(code: string, start: number, print: string): number | undefined {
  const size = Number.parseInt(print, 10);
  const text = code.slice(start, start + Math.min(LONGEST_HEAD_CHARS, 200 + size * 60));
  let count = 0;
  for (const piece of text.matchAll(HEAD_PIECES)) {
    count += shapeOf(piece[0]).length;
    const end = piece.index + piece[0].length;
    if (count >= size && printOf(text.slice(0, end)) === print) return start + end;
    if (count > size + 2) break;
  }
  return undefined;
}

/** The same start with more after it is another declaration: a longer value, or one more parameter. */
function endsHere({ type }: Anchor, head: string, after: string): boolean {
  if (type === "value" || type === "type") {
    const isClosed = /^["'`]?[ \t)}]*,?\s*(;|\n\s*[\w$@}#"']|$)/.test(after);
    if (isClosed || type === "value") return isClosed;
  }
  return /[:>]$/.test(head) || /^[\s(,]*\)?[ \t]*(\s*[{;]|\n(?!\s*[\w$]+\s*[,):=])|$)/.test(after);
}

/** By indentation: up to the next line that is no deeper than the declaration and is not a part of it. */
function bodyEnd(code: string, lineStart: number, from: number): number {
  const indent = /^[ \t]*/.exec(code.slice(lineStart, from))?.[0].length ?? 0;
  const next = new RegExp(`\\n[ \\t]{0,${indent}}[^\\s{)]`, "g");
  next.lastIndex = from;
  return next.exec(code)?.index ?? code.length;
}

/** The symbol's region, if exactly one declaration is token for token what it was. */
function findUnchanged(anchor: Anchor, code: string): Region | undefined {
  const name = nameOf(anchor.symbol ?? "");
  const found = new Map<number, Definition>();
  for (let at = code.indexOf(name), seen = 0; at >= 0 && seen < MOST_PLACES; at = code.indexOf(name, at + 1), seen++) {
    const lineStart = code.lastIndexOf("\n", at) + 1;
    // A declaration starts at the line's first word, or at a later one up to its name.
    for (const word of code.slice(Math.max(lineStart, at - 200), at + 1).matchAll(/(?<![\w$.])\S/g)) {
      const start = Math.max(lineStart, at - 200) + word.index;
      const end = headEnd(code, start, anchor.head ?? "");
      if (end === undefined || end < at || found.has(lineStart)) continue;
      if (!endsHere(anchor, code.slice(start, end), code.slice(end, end + 200))) continue;
      const span: Definition["span"] = [start, anchor.type === "value" ? end : bodyEnd(code, lineStart, end)];
      found.set(lineStart, {
        name,
        containers: [],
        kind: anchor.type ?? "value",
        span,
        headEnd: end,
        exported: false,
        local: false,
      });
    }
  }
  const [only] = found.values();
  return found.size === 1 && anchor.namesakes !== "excluded" ? new Region(code, only) : undefined;
}

/** Judges an anchor with no parser. Undefined where text alone cannot tell. */
export function checkAsText(anchor: Anchor, { path, whole }: Source): Verdict | undefined {
  if (!anchor.symbol) {
    const isClose =
      !anchor.evidence && Math.abs(changeSince(anchor.sketch ?? "", whole.stream).share - STALE_SHARE) < MARGIN;
    return isClose ? undefined : assessRegion(anchor, path, whole);
  }
  const region = findUnchanged(anchor, whole.code);
  if (!region) return undefined;
  // The head is unchanged, so what rests on it holds.
  const evidence = anchor.evidence?.filter(({ kind }) => kind === "calls" || kind === "uses" || kind === "line");
  const verdict = assessRegion({ ...anchor, evidence, declared: undefined }, path, region);
  return verdict.freshness === "stale" ? undefined : verdict;
}
