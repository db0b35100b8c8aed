// Finds a declaration by its fingerprint, with no parser. Finding none is always safe; finding the wrong one is not.
import type { Anchor } from "../../model/schemas/memory.ts";
import { headFingerprintOf, nameOf, Region, type Source } from "../source.ts";
import type { Definition } from "../syntax/outline.ts";
import { shapeOf, tokensOf } from "../tokens.ts";

const HEAD_PIECES = /[\w$.]+|\S/g;
const LONGEST_HEAD_CHARS = 8000;
const MOST_OCCURRENCES = 200;
/** All that may stand before a declaration on its line. */
const MODIFIERS = /^[\w\s$@#*&<>[\]]*$/;
/** Lines that are less indented than what follows, yet do not enclose it. */
const NO_SCOPE = /^\s*([{)#;,]|(public|private|protected):)/;
/** Parameters and base classes, which name other owners. */
const AFTER_NAME = /(\(|: | < |\b(extends|implements)\b).*/s;
const OWNS_NAMES = /\b(class|function|def|fn|func|struct|impl|trait|interface|enum)\b|=>|\)\s*(\{\s*)?$|[(,]\s*$/;

/** The end of the declaration's head that starts at `start`, if its fingerprint is `print`. */
function headEnd(code: string, start: number, print: string): number | undefined {
  const size = Number.parseInt(print, 10);
  const text = code.slice(start, start + Math.min(LONGEST_HEAD_CHARS, 200 + size * 60));
  let count = 0;
  for (const piece of text.matchAll(HEAD_PIECES)) {
    count += shapeOf(piece[0]).length;
    const end = piece.index + piece[0].length;
    if (count >= size && headFingerprintOf(text.slice(0, end)) === print) return start + end;
    if (count > size + 2) break;
  }
  return undefined;
}

/** Whether the declaration's head really ends here. If the text goes on, it is a longer value or a call. */
function endsHere({ type }: Anchor, head: string, after: string): boolean {
  const isClosed = /^,?(\s*(;|$)|[^\S\n]*\n\s*[\w$@}#])/.test(after);
  if (type === "value" || (type === "type" && isClosed)) return isClosed;
  return /[:>]$/.test(head) || /^(\s*\{|[ \t]*(\n|$))/.test(after) || (type === "class" && isClosed);
}

const indentOf = (line: string): number => /^[ \t]*/.exec(line)?.[0].length ?? 0;

/** A body ends at the next line that is indented no deeper than its declaration and is not a part of it. */
function bodyEnd(code: string, lineStart: number, from: number): number {
  const next = new RegExp(`\\n[ \\t]{0,${indentOf(code.slice(lineStart, from))}}[^\\s{)]`, "g");
  next.lastIndex = from;
  const end = next.exec(code)?.index ?? code.length;
  // Braces may close it sooner.
  const body = code.slice(from, end);
  if (!/^\s*\{/.test(body)) return end;
  let depth = 0;
  for (const { 0: mark, index } of body.matchAll(/[{}]/g)) {
    depth += mark === "{" ? 1 : -1;
    if (depth === 0) return from + index + 1;
  }
  return end;
}

/** Whether a declaration belongs to the anchor's own class or module, and not to a namesake's. */
function isInPlace({ symbol = "" }: Anchor, code: string, lineStart: number, head: string): boolean {
  const indent = indentOf(code.slice(lineStart, lineStart + 200));
  const lines = indent > 0 ? code.slice(0, lineStart).split("\n") : [];
  const scope = lines.findLast((line) => /\S/.test(line) && indentOf(line) < indent && !NO_SCOPE.test(line));
  const owner = symbol.split(".").at(-2);
  if (scope === undefined) return true;
  return owner
    ? [scope, head].some((line) => tokensOf(line.replace(AFTER_NAME, "")).includes(owner))
    : !OWNS_NAMES.test(scope);
}

/** The symbol's region, if exactly one declaration is token for token what it was. */
export function findUnchanged(anchor: Anchor, { whole: { code }, withoutStrings: bare }: Source): Region | undefined {
  const name = nameOf(anchor.symbol ?? "");
  const found = new Map<number, Definition>();
  for (
    let at = bare.indexOf(name), seen = 0;
    at >= 0 && seen < MOST_OCCURRENCES;
    at = bare.indexOf(name, at + 1), seen++
  ) {
    const lineStart = code.lastIndexOf("\n", at) + 1;
    if (at - lineStart > 200 || /\w/.test(`${bare[at - 1] ?? ""}${bare[at + name.length] ?? ""}`)) continue;
    // A declaration starts at the line's first word, or at a later one up to its name.
    for (const word of code.slice(lineStart, at + 1).matchAll(/(?<![\w$.])\S/g)) {
      const start = lineStart + word.index;
      if (found.has(lineStart) || !MODIFIERS.test(code.slice(lineStart, start))) break;
      const end = headEnd(code, start, anchor.head ?? "");
      if (end === undefined || end < at) continue;
      const head = code.slice(start, end);
      if (!endsHere(anchor, head, code.slice(end, end + 200))) continue;
      if (!isInPlace(anchor, bare, lineStart, head)) continue;
      const span: Definition["span"] = [start, anchor.type === "value" ? end : bodyEnd(bare, lineStart, end)];
      const kind = anchor.type ?? "value";
      found.set(lineStart, { name, containers: [], kind, span, headEnd: end, exported: false, local: false });
    }
  }
  const [only] = found.values();
  return found.size === 1 ? new Region(code, only) : undefined;
}
