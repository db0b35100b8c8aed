// Hides the large values of a JSON file while it is edited. `~/.claude.json` grows to megabytes of history, and parsing
// that takes so long that the client writes meanwhile.
import { randomUUID } from "node:crypto";
import { InvalidSettings } from "./client-setup.ts";

const LARGE_CHARS = 16 * 1024;
const STRING_OR_BRACKET = /(?<!\\)"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\]]/g;

/** Where the large values of the top-level object lie, but for those under `kept` keys. The text is strict JSON. */
function largeValues(text: string, kept: string[]): [from: number, to: number][] {
  const spans: [number, number][] = [];
  let [depth, from, key] = [0, 0, '""'];
  for (const { 0: token, index } of text.matchAll(STRING_OR_BRACKET)) {
    if (depth === 1) from = index;
    if (token === "{" || token === "[") depth++;
    else if (token === "}" || token === "]") depth--;
    if (depth !== 1) continue;
    const to = index + token.length;
    if (to - from > LARGE_CHARS && !kept.includes(JSON.parse(key))) spans.push([from, to]);
    if (token.startsWith('"')) key = token;
  }
  return spans;
}

/** Gives `use` the text with a short stand-in for each large value that it does not need, and the way back. */
export function withFolded<T>(
  text: string,
  kept: string[],
  use: (folded: string, unfold: (edited: string) => string) => T,
): T {
  try {
    if (text.length > LARGE_CHARS && JSON.parse(text)) {
      const spans = largeValues(text, kept);
      const mark = randomUUID();
      const parts = spans.map(([from], at) => `${text.slice(spans[at - 1]?.[1] ?? 0, from)}"${mark} ${at}"`);
      const standIn = new RegExp(`"${mark} (\\d+)"`, "g");
      return use(parts.join("") + text.slice(spans.at(-1)?.[1] ?? 0), (edited) =>
        edited.replace(standIn, (_, at) => text.slice(...(spans[Number(at)] ?? []))),
      );
    }
  } catch (error) {
    // Comments need the slower parser, and a fault needs its real line.
    if (!(error instanceof SyntaxError || error instanceof InvalidSettings)) throw error;
  }
  return use(text, (edited) => edited);
}
