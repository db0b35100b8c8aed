import { matchAt } from "./spans.ts";

export interface Value {
  start: number;
  end: number;
  text: string;
  quoted: boolean;
}

// Inside nested JSON a quote carries 1, 3 or 7 backslashes.
const OPENING_QUOTE = /(?:[bru]|[LN@])?(?:"""|'''|\\{0,7}["'`])|[“‘]/y;
const TYPOGRAPHIC: Record<string, string> = { "“": "”", "‘": "’" };
// In `"password=" + value` the quote ends a string, and what follows is code.
const CODE_AFTER_STRING = /^(?:[\s,;]|[)\]}](?:$|[\s,;.)])|[+.]\$?[\w.]+[+.]$|\.(?:concat|format)\()/;

// A bare value runs to a space or a quote, or to the next pair in a query or a connection string.
const BARE_END =
  /[\s"'`]|(?<!\\)\\+[nrt"]|[&;,，。](?=$|[\s"'&]|[\w .-]{1,30}=)|(?<=[!-~])[\u3000-\u9fff\uac00-\ud7af\uff00-\uffef]|[，。]|<\/|\*\*(?=$|[\s.,])/g;
const TRAILING_PUNCTUATION = ".,;:)]}";

/** How much of a bare value `readValue` takes. Reading all of each would be quadratic on `a=a=a=…`. */
const BARE_CHARS = 256;

/** The quoted or bare value at `start`. Once it is judged a secret, `valueEnd` gives its whole extent. */
export function readValue(text: string, start: number): Value | undefined {
  const opening = matchAt(OPENING_QUOTE, text, start);
  if (!opening) return readBare(text, start);
  const from = start + opening.length;
  const end = closingQuote(text, from, opening);
  if (end === undefined) return readBare(text, from);
  const inner = text.slice(from, end);
  return inner === "" || CODE_AFTER_STRING.test(inner) ? undefined : { start: from, end, text: inner, quoted: true };
}

export function valueEnd(text: string, value: Value): number {
  return value.quoted ? value.end : value.start + bareLength(text.slice(value.start));
}

function readBare(text: string, start: number): Value | undefined {
  const end = start + bareLength(text.slice(start, start + BARE_CHARS));
  return end > start ? { start, end, text: text.slice(start, end), quoted: false } : undefined;
}

function bareLength(rest: string): number {
  BARE_END.lastIndex = 0;
  let length = BARE_END.exec(rest)?.index ?? rest.length;
  if (rest.endsWith("...", length)) return length;
  while (length > 0 && TRAILING_PUNCTUATION.includes(rest.charAt(length - 1))) length--;
  return length;
}

function closingQuote(text: string, from: number, opening: string): number | undefined {
  const last = opening.slice(-1);
  const quote = TYPOGRAPHIC[last] ?? last;
  const depth = opening.split("\\").length - 1;
  let backslashes = 0;
  for (let at = from; at < text.length; at++) {
    const char = text[at];
    if (char === "\n" || (char === last && last !== quote)) return undefined;
    if (char === quote) {
      if (backslashes < depth) return undefined;
      if (backslashes % (2 * depth + 2) === depth) return at - depth;
    }
    backslashes = char === "\\" ? backslashes + 1 : 0;
  }
  return undefined;
}
