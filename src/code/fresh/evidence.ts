import type { Evidence } from "../../model/schemas/memory.ts";
import { oneLine, plural, shorten } from "../../model/text.ts";
import type { Region } from "../source.ts";
import { holdsPhrase, positionsOf, tokensOf } from "../tokens.ts";

const DECLARES = new Set(["function", "def", "fn", "func", "class"]);

/** Separates the phrases of `line` evidence. */
export const AND = " … ";

/** Whether the region calls `phrase`, in any of the languages' ways that leave a mark. */
export function isCalled(region: Region, phrase: string[]): boolean {
  const { tokens } = region;
  const ownName = region.definition && tokens.indexOf(region.definition.name);
  return positionsOf(tokens, phrase).some((at) => {
    if (at === ownName || DECLARES.has(tokens[at - 1] ?? "")) return false;
    const [next, second, third] = tokens.slice(at + phrase.length, at + phrase.length + 3);
    if (next === "(" || tokens[at - 1] === "new") return true;
    if (next === "!" || next === "<") return second === "(" || (next === "<" && /^[A-Z]/.test(second ?? ""));
    return next === "." && (second === "(" || ((second === "call" || second === "apply") && third === "("));
  });
}

/** The fewest tokens that span the phrases in order, or undefined if they are not all there. */
export function tightestSpan(tokens: string[], phrases: string[][]): number | undefined {
  const [starts = [], ...later] = phrases.map((phrase) => positionsOf(tokens, phrase));
  const cursors = later.map(() => 0);
  let tightest: number | undefined;
  for (const start of starts) {
    let end = start;
    for (const [index, positions] of later.entries()) {
      while ((positions[cursors[index] ?? 0] ?? Infinity) <= end) cursors[index] = (cursors[index] ?? 0) + 1;
      const next = positions[cursors[index] ?? 0];
      // No later start can be followed by this phrase either.
      if (next === undefined) return tightest;
      end = next;
    }
    tightest = Math.min(tightest ?? Infinity, end - start);
  }
  return tightest;
}

const quote = (code: string): string => `\`${shorten(oneLine(code), 100)}\``;

export type Redact = (text: string) => string;

/** Code is redacted before it is cut short, and with its surroundings: a password is known only by its name. */
const holdsSecret = (code: string, redact: Redact): boolean => redact(code) !== code;

function lineNow(region: Region, [first = []]: string[][], redact: Redact): string {
  const lines = region.code.split("\n");
  const at = lines.findIndex((line) => line.includes(first[0] ?? "") && holdsPhrase(tokensOf(line), first));
  const line = lines[at];
  const isSafe = line && redact(lines.slice(Math.max(0, at - 3), at + 2).join("\n")).includes(line);
  return isSafe ? `; it now has ${quote(line)}` : "";
}

function valueNow({ value, code, definition }: Region, redact: Redact): string {
  const isSafe = value && !holdsSecret(code, redact) && !holdsSecret(`${definition?.name} = ${value}`, redact);
  return isSafe ? `is now ${quote(value)}` : "no longer has that value";
}

/** What has become of the evidence, as the end of a sentence about its symbol or file; undefined if it holds. */
export function breach({ kind, text, at }: Evidence, region: Region, redact: Redact): string | undefined {
  const params = region.definition?.params;
  const takes = params ? `now takes (${params.join(", ")})` : "is no longer a function";
  switch (kind) {
    case "params":
      return params?.join(", ") === text ? undefined : takes;
    case "arity":
      return params?.length === Number(text) ? undefined : `${takes}, not ${plural(Number(text), "parameter")}`;
    case "param":
      return (at === undefined ? params?.includes(text) : params?.at(at) === text) ? undefined : takes;
    case "value":
      return region.valueHash === text ? undefined : valueNow(region, redact);
    case "signature":
      return holdsPhrase(tokensOf(region.head), tokensOf(text))
        ? undefined
        : `is now declared as ${quote(redact(region.head))}`;
    case "calls":
      return isCalled(region, tokensOf(text)) ? undefined : `no longer calls ${quote(text)}`;
    case "uses":
      return holdsPhrase(region.tokens, tokensOf(text)) ? undefined : `no longer has ${quote(text)}`;
    case "line": {
      const phrases = text.split(AND).map(tokensOf);
      const span = tightestSpan(region.tokens, phrases);
      return span !== undefined && span <= (at ?? 0)
        ? undefined
        : `no longer has ${quote(text)}${lineNow(region, phrases, redact)}`;
    }
  }
}
