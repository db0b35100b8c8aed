// Reads a memory file as a person may have saved it. Nothing in it is trusted.

import { LIMITS } from "../model/limits.ts";
import { decodeLines } from "../platform/text.ts";
import { isMapping, parseYaml, type YamlFault } from "../platform/yaml.ts";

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

function describeFault({ code, line }: YamlFault): string {
  if (code === "TOO_DEEP") return "The front matter is nested too deep.";
  if (code === "UNRESOLVED") return "The front matter uses YAML aliases.";
  return `The front matter is not valid YAML, at line ${line}.`;
}

function parseFields(block: string): Pick<OutsideFile, "fields" | "fault"> {
  if (block.length > LIMITS.reviewFrontMatterChars) return { fault: "The front matter is too long." };
  const { value, fault } = parseYaml(block, { schema: "failsafe", maxAliasCount: 0 });
  if (fault) return { fault: describeFault(fault) };
  if (value === null || isMapping(value)) return { fields: { ...value } };
  return { fault: "What stands between the first two lines of dashes is neither fields nor part of the body." };
}

/** Undefined if it is not text in UTF-8. */
export function parseOutsideFile(bytes: Buffer): OutsideFile | undefined {
  const text = decodeLines(bytes)?.trim();
  if (text === undefined || text.includes("\0")) return undefined;
  const rest = FENCE.exec(text)?.index === 0 ? text.replace(FENCE, "") : undefined;
  const end = rest === undefined ? null : FENCE.exec(rest);
  if (rest === undefined || !end) return { body: text };
  const body = rest.slice(end.index + end[0].length).replace(/^\s*\n/, "");
  return { body, ...parseFields(rest.slice(0, end.index)) };
}
