// Kubernetes and CI settings carry keys, tokens and connection strings in base64.
import { allMatches, type Finder, type Span } from "./spans.ts";

/** Tools wrap it at 64 or 76 columns. */
const BASE64 =
  // Exempt from the pattern check: a line is passed only if the next one will match, so no line is given back.
  /(?<![\w+/])(?:[A-Za-z\d+/]{64,76}\r?\n[ \t]{0,16}(?=[A-Za-z\d+/]+={0,2}[ \t]*(?:[\r\n"']|$)))*[A-Za-z\d+/]+={0,2}/g;
const SHORTEST = 24;

/** Base64 whose text holds what `find` finds. */
export function findInBase64(text: string, find: Finder): Span[] {
  if (!/(?<![A-Za-z\d+/])[A-Za-z\d+/]{24}/.test(text)) return [];
  return allMatches(BASE64, text).flatMap(({ 0: encoded, index }) => {
    if (encoded.length < SHORTEST) return [];
    const decoded = Buffer.from(encoded, "base64").toString("latin1");
    const [secret] = /^[\s -~]{16}/.test(decoded) ? find(decoded) : [];
    return secret ? { start: index, end: index + encoded.length, kind: secret.kind } : [];
  });
}
