import { KedgeError } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import { importLineSchema, type RememberRequest } from "../model/schemas.ts";
import { validate } from "../model/validate.ts";

const utf8 = new TextDecoder("utf-8", { fatal: true });

const NOT_UTF8 = "It is not UTF-8: save the file as UTF-8.";

/** What people save in place of JSON Lines, and the way from there. The first that fits is reported. */
const LOOKALIKES: [sign: RegExp, cause: string][] = [
  [/\0/, NOT_UTF8],
  [/^\[|^\]$/, "It is a JSON array, not JSON Lines: convert the file with `jq -c '.[]'`."],
  [/\}\s*\r\s*\{/, "Its lines end in a bare carriage return: save the file with LF or CRLF."],
  [/^\{.*\},$/, "It ends in a comma: remove that."],
  [/^(```|#|\/\/)/, "It is a comment or a Markdown fence: remove the line."],
  [/^\{$|^\},?$|^"[^"]*":/, "It is part of an object that spans lines: put each on one line, as `jq -c` does."],
];

const refuse = (message: string): KedgeError =>
  new KedgeError("INVALID_INPUT", message, 'Each line must be one object, such as {"body": "…"}.');

function decode(bytes: Buffer): string {
  try {
    return utf8.decode(bytes).trim();
  } catch {
    throw refuse(NOT_UTF8);
  }
}

function parseObject(text: string): Record<string, unknown> {
  try {
    if (text.startsWith("{")) return JSON.parse(text);
  } catch {
    // The parser's own message quotes the line, which may hold a secret.
  }
  throw refuse(LOOKALIKES.find(([sign]) => sign.test(text))?.[1] ?? "It is not one JSON object on one line.");
}

/** One line of the plain import format; undefined if it is blank. */
export function parseImportLine(bytes: Buffer | undefined): RememberRequest | undefined {
  if (!bytes) throw refuse(`It is over the limit of ${LIMITS.importLineBytes / 2 ** 20} MiB a line.`);
  const text = decode(bytes);
  if (!text) return undefined;
  const fields = parseObject(text);
  // Exporters write null for a field that they do not have.
  for (const name of Object.keys(fields)) if (fields[name] === null) delete fields[name];
  return validate(importLineSchema, fields);
}
