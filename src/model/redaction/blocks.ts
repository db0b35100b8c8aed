// Finds secrets that span lines: `<private>` sections, private keys, and the values of Kubernetes Secrets.
import { allMatches, matchAt, type Span, tailSpan } from "./spans.ts";
import { isPlaceholder } from "./values.ts";

const PRIVATE_TAG = /<(\/?)private(?:\s[^<>]{0,200})?>/gi;

/** How a sentence goes on after a tag that it only speaks of. */
const SENTENCE_GOES_ON =
  /[.,;)](?:\s|$)| (?:is|are|was|were|will|should|must|can|gets?|stays?|means|marks|hides|and|or|to|in|for|(?:tag|marker|block|section)s?)\b/y;

function isMentioned(text: string, start: number, end: number, isClosedLater: boolean): boolean {
  const isQuoted = /^(["'`])\1$/.test(text.charAt(start - 1) + text.charAt(end));
  return isQuoted || (!isClosedLater && matchAt(SENTENCE_GOES_ON, text, end) !== undefined);
}

/** `<private>` sections. They nest, and one left open runs to the end. */
export function findPrivateSections(text: string): Span[] {
  const spans: Span[] = [];
  if (!text.includes("<")) return spans;
  let depth = 0;
  let start = 0;
  const tags = allMatches(PRIVATE_TAG, text);
  const lastClosing = tags.findLast(([, closing]) => closing)?.index ?? -1;
  for (const { 0: tag, 1: closing, index } of tags) {
    if (isMentioned(text, index, index + tag.length, index <= lastClosing)) continue;
    if (!closing) {
      if (depth++ === 0) start = index;
    } else if (depth > 0 && --depth === 0) {
      spans.push({ start, end: index + tag.length, kind: "private" });
    }
  }
  if (depth > 0) spans.push({ start, end: text.length, kind: "private" });
  return spans;
}

const KEY_FENCE = /-{4,5} ?(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}/g;
const KEY_MATERIAL = /[A-Za-z0-9+/]{16}/;
// Between a key's lines: real or escaped line ends, quotes, comment and diff marks, and the numbers of a file listing.
const LINE_GAP = /(?:[\s"'`,>#*|+:→-]|\\{1,8}[nrt"]?|\d{1,6}(?=[\s→:|])){0,80}/y;
const KEY_HEADER = /(?:Proc-Type|DEK-Info|Version|Comment): [^\r\n\\]{0,200}/y;
const KEY_LINE = /(?:[A-Za-z0-9+/=]|\\\/){1,8192}/y;
const LINE_END = /[\r\n"'…]|\\+[nr"]|\.\.\.|$/y;
// The lines before an END fence, for a key whose start was cut off.
const KEY_BEHIND = /(?<=((?:[A-Za-z\d+/=]{16,128}(?:\r?\n|\\n)){1,200}(?:[A-Za-z\d+/=]{1,15}(?:\r?\n|\\n)){0,2}))/y;
const FULL_LINE = 16;
const PUTTY_KEY = /Private-Lines: \d+(?=\s|\\)/g;

/** PEM, OpenSSH, PGP and PuTTY keys, whole or cut off. A fence that is only mentioned has no key after it, and stays. */
export function findPrivateKeys(text: string): Span[] {
  const spans: Span[] = [];
  const add = (start: number, end: number) => end > start && spans.push({ start, end, kind: "private-key" });
  if (text.includes("PRIVATE KEY")) {
    const fences = allMatches(KEY_FENCE, text);
    for (const [at, { 0: fence, 1: side, index }] of fences.entries()) {
      if (side === "END") {
        KEY_BEHIND.lastIndex = index;
        const lines = KEY_BEHIND.exec(text)?.[1];
        if (lines) add(index - lines.length, index + fence.length);
        continue;
      }
      const next = fences[at + 1];
      const bodyStart = index + fence.length;
      const body = text.slice(bodyStart, next?.index);
      const length = keyLength(body);
      if (next?.[1] === "END" && (length > 0 || KEY_MATERIAL.test(body))) add(index, next.index + next[0].length);
      else if (length > 0) add(index, bodyStart + length);
    }
  }
  if (text.includes("Private-Lines: ")) {
    const headers = allMatches(PUTTY_KEY, text);
    for (const [at, { 0: header, index }] of headers.entries()) {
      const length = keyLength(text.slice(index + header.length, headers[at + 1]?.index));
      if (length > 0) add(index, index + header.length + length);
    }
  }
  return spans;
}

/** How far the lines of key material at the start of `body` reach. */
function keyLength(body: string): number {
  let length = 0;
  let cursor = 0;
  for (;;) {
    cursor += matchAt(LINE_GAP, body, cursor)?.length ?? 0;
    const header = matchAt(KEY_HEADER, body, cursor);
    const line = header ?? matchAt(KEY_LINE, body, cursor);
    if (!line) return length;
    cursor += line.length;
    if (header) continue;
    if (line.length < FULL_LINE) {
      // A short line is the key's last, unless it is a word of the text that follows.
      const isLast = /.[A-Z\d+/=]/.test(line) && matchAt(LINE_END, body, cursor) !== undefined;
      return isLast ? cursor : length;
    }
    length = cursor;
  }
}

const SECRET_DATA = /^(?:data|stringData):[ \t]*\r?\n((?:[ \t]+\S[^\n]*\n?){1,200})/gm;
const DATA_VALUE = /^[ \t]+[\w.-]{1,253}: {1,8}["']?([^\s"']{4,})/gm;

/** Every value in a Kubernetes Secret counts as a secret, whatever its name. */
export function findManifestSecrets(text: string): Span[] {
  if (!text.includes("kind: Secret")) return [];
  let offset = 0;
  return text.split(/(?=^---)/m).flatMap((document) => {
    const start = offset;
    offset += document.length;
    if (!/^kind: Secret\s*$/m.test(document)) return [];
    return allMatches(SECRET_DATA, document).flatMap((block) => {
      const [, fields = ""] = block;
      const shift = start + tailSpan(block, fields, "secret").start;
      return allMatches(DATA_VALUE, fields)
        .filter(([, value = ""]) => !isPlaceholder(value))
        .map((field) => tailSpan(field, field[1] ?? "", "secret"))
        .map((span) => ({ ...span, start: span.start + shift, end: span.end + shift }));
    });
  });
}
