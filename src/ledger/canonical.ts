// Canonical JSON: one spelling for each value, so that a row hashes the same in every implementation.
import { KedgeError } from "../model/errors.ts";

export type Json = null | boolean | number | bigint | string | readonly Json[] | { readonly [key: string]: Json };

/** Python readers recurse, and give up at about a thousand levels. */
const MAX_DEPTH = 500;
/** Python refuses to read a longer integer. */
export const MAX_INTEGER_DIGITS = 4300;

/** The one encoding that rows are hashed in: compact, with keys in code point order. */
export function canonicalJson(value: Json): string {
  return encode(value, 0);
}

function encode(value: Json, depth: number): string {
  switch (typeof value) {
    case "string":
      return encodeString(value);
    case "number":
      return encodeNumber(value);
    case "bigint":
      if (String(value).length > MAX_INTEGER_DIGITS) throw tooManyDigits();
      return String(value);
    case "boolean":
      return String(value);
    case "object":
      return value === null ? "null" : encodeContainer(value, depth + 1);
    default:
      throw unencodable(`a value of type ${typeof value}`, "Pass only JSON values.");
  }
}

function encodeContainer(value: object, depth: number): string {
  if (depth > MAX_DEPTH) throw unencodable(`data nested over ${MAX_DEPTH} levels deep`, "Flatten the data.");
  if (Array.isArray(value)) return `[${Array.from(value, (item) => encode(item, depth)).join(",")}]`;
  if (Object.prototype.toString.call(value) !== "[object Object]") {
    throw unencodable("an object that is not plain data", "Pass only JSON values.");
  }
  let members = "";
  for (const key of Object.keys(value).sort(byCodePoint)) {
    members += `${members && ","}${encodeString(key)}:${encode((value as Record<string, Json>)[key] as Json, depth)}`;
  }
  return `{${members}}`;
}

function encodeString(text: string): string {
  if (!text.isWellFormed()) {
    throw unencodable("text with a lone surrogate", "Remove the broken character, or complete its pair.");
  }
  return JSON.stringify(text);
}

/** The Python verifier re-encodes a row before hashing it, and in two ranges needs its own spelling: 1e-6, 1e21. */
function encodeNumber(value: number): string {
  if (!Number.isFinite(value)) throw unencodable("a number that is not finite", "Pass it as a string.");
  const size = Math.abs(value);
  return size >= 1e21 || (size >= 1e-6 && size < 1e-5) ? value.toExponential().replace("+", "") : String(value);
}

/** The default sort compares UTF-16 units, which puts emoji before U+E000 to U+FFFF. */
function byCodePoint(left: string, right: string): number {
  const shared = Math.min(left.length, right.length);
  for (let at = 0; at < shared; at++) {
    if (left.charCodeAt(at) !== right.charCodeAt(at)) {
      return (left.codePointAt(at) as number) - (right.codePointAt(at) as number);
    }
  }
  return left.length - right.length;
}

export function tooManyDigits(): KedgeError {
  return unencodable(`an integer of over ${MAX_INTEGER_DIGITS} characters`, "Pass it as a string.");
}

function unencodable(what: string, remedy: string): KedgeError {
  return new KedgeError("INVALID_INPUT", `The ledger cannot record ${what}.`, remedy);
}
