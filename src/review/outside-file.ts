// Reads a memory file as a person may have saved it. Nothing in it is trusted.
import { isUtf8 } from "node:buffer";
import { createRequire } from "node:module";
import { LIMITS } from "../model/limits.ts";
import { isNestedTooDeep } from "../model/yaml-depth.ts";

/** Every scalar is a string, so `title: 2024` is a title. */
export type Fields = Record<string, unknown>;

export interface OutsideFile {
  body: string;
  /** Undefined if there is no front matter, or none that can be read. */
  fields?: Fields;
  /** Why the front matter cannot be read. */
  fault?: string;
}

const FENCE = /^---[ \t]*$/m;

function parseFields(block: string): Pick<OutsideFile, "fields" | "fault"> {
  if (block.length > LIMITS.reviewFrontMatterChars) return { fault: "The front matter is too long." };
  const yaml: typeof import("yaml") = createRequire(import.meta.url)("yaml");
  if (isNestedTooDeep(yaml, block)) return { fault: "The front matter is nested too deep." };
  // Placing every error in its line would take time for each one.
  const document = yaml.parseDocument(block, { schema: "failsafe", prettyErrors: false, logLevel: "silent" });
  // The parser's own message quotes the text, which may hold a secret.
  const [error] = document.errors;
  if (error)
    return { fault: `The front matter is not valid YAML, at line ${block.slice(0, error.pos[0]).split("\n").length}.` };
  if (document.contents && !yaml.isMap(document.contents)) {
    return { fault: "What stands between the first two lines of dashes is neither fields nor part of the body." };
  }
  try {
    return { fields: { ...document.toJS({ maxAliasCount: 0 }) } };
  } catch {
    return { fault: "The front matter uses YAML aliases." };
  }
}

/** Undefined if it is not text in UTF-8. */
export function parseOutsideFile(bytes: Buffer): OutsideFile | undefined {
  const decoded = new TextDecoder().decode(bytes);
  if (!isUtf8(bytes) || bytes.includes(0)) return undefined;
  const text = decoded.replace(/\r\n?/g, "\n").trim();
  const rest = FENCE.exec(text)?.index === 0 ? text.replace(FENCE, "") : undefined;
  const end = rest === undefined ? null : FENCE.exec(rest);
  if (rest === undefined || !end) return { body: text };
  const body = rest.slice(end.index + end[0].length).replace(/^\s*\n/, "");
  return { body, ...parseFields(rest.slice(0, end.index)) };
}
