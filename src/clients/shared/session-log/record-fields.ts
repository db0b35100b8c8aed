import { type Fields, isFields } from "../../../model/fields.ts";
import { parseObject } from "../../../platform/json-object.ts";

export const objectsIn = (value: unknown): Fields[] => (Array.isArray(value) ? value.filter(isFields) : []);

export const textOf = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);

/** Undefined for anything but a whole JSON object. Trimming also removes a byte-order mark. */
export const parseFields = (json: string): Fields | undefined => parseObject(json.trim());

/** The text of content that is a string or a list of blocks; undefined if it is neither, or a text block has none. */
export function contentText(content: unknown): string | undefined {
  if (!Array.isArray(content)) return textOf(content);
  const blocks = objectsIn(content).filter((block) => "text" in block || /^text$/i.test(textOf(block.type) ?? ""));
  if (blocks.some((block) => typeof block.text !== "string")) return undefined;
  return blocks.flatMap((block) => (block.thought ? [] : block.text)).join("\n");
}

/** The named fields that are small scalars. */
export function scalars(record: Fields, names: string[]): Fields {
  const isSmall = (value: unknown): boolean =>
    typeof value === "string" ? value.length <= 200 : typeof value === "number" || typeof value === "boolean";
  return Object.fromEntries(names.filter((name) => isSmall(record[name])).map((name) => [name, record[name]]));
}

/** ISO 8601, from a date as text or in milliseconds. */
export function timeOf(value: unknown): string | undefined {
  if (typeof value !== "string" && typeof value !== "number") return undefined;
  const date = new Date(value);
  return Number.isNaN(date.getTime()) ? undefined : date.toISOString();
}
