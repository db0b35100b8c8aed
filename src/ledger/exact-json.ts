import { randomHex } from "../platform/hash.ts";
import { type Json, MAX_INTEGER_DIGITS, tooManyDigits } from "./canonical.ts";

const ESCAPE_QUOTE_OR_NUMBER = /\\.|"|-?\d[\d.eE+-]*/g;

/** As `JSON.parse`, but an integer that a number would round becomes a BigInt. Node 20's revivers never see the digits. */
export function parseExactJson(text: string): Json {
  const rounded = JSON.parse(text);
  const mark = randomHex(16);
  let isInString = false;
  const marked = text.replace(ESCAPE_QUOTE_OR_NUMBER, (token) => {
    if (token === '"') isInString = !isInString;
    if (isInString || !/^-?\d+$/.test(token) || Number.isSafeInteger(Number(token))) return token;
    if (token.length > MAX_INTEGER_DIGITS) throw tooManyDigits();
    return `"${mark}${token}"`;
  });
  if (marked === text) return rounded;
  return JSON.parse(marked, (_key, value) =>
    typeof value === "string" && value.startsWith(mark) ? BigInt(value.slice(mark.length)) : value,
  );
}
