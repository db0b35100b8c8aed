// Parses the syntaxes that manifests are written in, and picks values out of data whose shape nobody has checked.
// Each parser is loaded on first use, because hooks import this.
import { createRequire } from "node:module";
import type { XmlElement } from "@rgrove/parse-xml";
import type { ParseError } from "jsonc-parser";
import { fieldsOf } from "../../model/fields.ts";
import { parseObject } from "../../platform/json-object.ts";
import { parseYaml } from "../../platform/yaml.ts";
import type { Manifest, Reader, Requirement, Source } from "./manifest.ts";

/** Undefined if the text does not parse. Whatever a parser throws, even for too deep a nesting, means that. */
const orUndefined =
  <Data>(parse: (text: string) => Data | undefined) =>
  (text: string): Data | undefined => {
    try {
      return parse(text.replace(/^\uFEFF/, ""));
    } catch {
      return undefined;
    }
  };

export const json = orUndefined((text): unknown => {
  // Most files are plain JSON, which spares loading the parser.
  const plain = parseObject(text);
  if (plain) return plain;
  const jsonc: typeof import("jsonc-parser") = createRequire(import.meta.url)("jsonc-parser");
  const errors: ParseError[] = [];
  const data = jsonc.parse(text, errors, { allowTrailingComma: true });
  return errors.length === 0 ? data : undefined;
});

export const toml = orUndefined((text): unknown => {
  const { parse }: typeof import("smol-toml") = createRequire(import.meta.url)("smol-toml");
  return parse(text);
});

export const yaml = orUndefined((text): unknown => {
  const { value, fault } = parseYaml(text, { schema: "failsafe", uniqueKeys: false });
  return fault ? undefined : value;
});

export const xml = orUndefined((text) => {
  const { parseXml }: typeof import("@rgrove/parse-xml") = createRequire(import.meta.url)("@rgrove/parse-xml");
  return parseXml(text, { ignoreUndefinedEntities: true }).root ?? undefined;
});

export const reader =
  <Data>(parse: (text: string) => Data | undefined, read: (data: Data, source: Source) => Manifest): Reader =>
  (source) => {
    const data = parse(source.text);
    return data === undefined ? undefined : read(data, source);
  };

export const at = (data: unknown, ...keys: string[]): unknown =>
  keys.reduce((inner, key) => fieldsOf(inner)[key], data);

export const entriesAt = (data: unknown, ...keys: string[]): [string, unknown][] =>
  Object.entries(fieldsOf(at(data, ...keys)));

export const keysAt = (data: unknown, ...keys: string[]): string[] => entriesAt(data, ...keys).map(([key]) => key);

/** A single value counts as a list of one. */
export const listAt = (data: unknown, ...keys: string[]): unknown[] => [at(data, ...keys) ?? []].flat();

export const stringsAt = (data: unknown, ...keys: string[]): string[] =>
  listAt(data, ...keys).filter((item) => typeof item === "string");

export const stringAt = (data: unknown, ...keys: string[]): string | undefined => stringsAt(data, ...keys)[0];

/** A table from names to versions, or to tables that have a `version`. */
export const requirementsAt = (data: unknown, ...keys: string[]): Requirement[] =>
  entriesAt(data, ...keys).map(([name, value]) => ({ name, version: stringAt(value) ?? stringAt(value, "version") }));

export const versionsOf = (name: string, versions: string[], isPin = false): Requirement[] =>
  versions.map((version) => ({ name, version, isPin }));

/** The first group of each match. */
export const captures = (text: string, pattern: RegExp): string[] =>
  [...text.matchAll(pattern)].flatMap((match) => match[1] ?? []);

/** For patterns whose groups are a name and, optionally, a version. */
export const requirementsIn = (text: string, pattern: RegExp): Requirement[] =>
  [...text.matchAll(pattern)].map(([, name = "", version]) => ({ name, version }));

/** Without `#` and `//` comments. Those marks count only after a space, so a URL keeps its own. */
export const uncommented = (text: string): string => text.replace(/(?<!\S)(?:#|\/\/).*/g, "");

export const childrenOf = (parent: XmlElement): XmlElement[] =>
  parent.children.filter((node): node is XmlElement => node.type === "element");

export function descendantsOf(parent: XmlElement): XmlElement[] {
  const all = childrenOf(parent);
  for (const element of all) for (const child of childrenOf(element)) all.push(child);
  return all;
}

export const childText = (parent: XmlElement, name: string): string[] =>
  childrenOf(parent).flatMap((child) => (child.name === name ? child.text.trim() : []));
