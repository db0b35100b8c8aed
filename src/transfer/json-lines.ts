import { KedgeError } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import { importLineSchema, type RememberRequest } from "../model/schemas.ts";
import { validate } from "../model/validate.ts";

const utf8 = new TextDecoder("utf-8", { fatal: true });

const refuse = (message: string): KedgeError =>
  new KedgeError("INVALID_INPUT", message, 'Each line must be one object, such as {"body": "…"}.');

function decode(bytes: Buffer): string {
  try {
    return utf8.decode(bytes).trim();
  } catch {
    throw refuse("It is not UTF-8: save the file as UTF-8.");
  }
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // The parser's own message quotes the line, which may hold a secret.
    throw refuse("It is not one JSON object on one line.");
  }
}

/** One line of the plain import format; undefined if it is blank. */
export function parseImportLine(bytes: Buffer | undefined): RememberRequest | undefined {
  if (!bytes) throw refuse(`It is over the limit of ${LIMITS.importLineBytes / 2 ** 20} MiB a line.`);
  const text = decode(bytes);
  if (!text) return undefined;
  const value = parseJson(text);
  if (typeof value !== "object" || value === null || Array.isArray(value)) throw refuse("It is not a JSON object.");
  // Exporters write null for a field that they do not have.
  const fields = value as Record<string, unknown>;
  for (const name of Object.keys(fields)) if (fields[name] === null) delete fields[name];
  return validate(importLineSchema, fields);
}
