// Edits JSON as text, keeping its comments and layout.
// jsonc-parser's own `modify` reformats the lines around an edit, so it cannot be undone to the byte.
// Here `remove` takes out exactly the characters that `append` put in.
import { createScanner, type JSONPath, type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { InvalidSettings } from "./client-setup.ts";

/** The syntax tree, or undefined for a text with only comments and white space. */
export function parseJson(text: string): Node | undefined {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (!first) return root;
  const problem = printParseErrorCode(first.error).replace(/\B[A-Z]/g, " $&");
  throw new InvalidSettings(`it is not valid JSON (${problem.toLowerCase()})`, text.slice(0, first.offset));
}

export function isStrictJson(text: string): boolean {
  const errors: ParseError[] = [];
  parseTree(text, errors, { disallowComments: true, allowEmptyContent: true });
  return errors.length === 0;
}

/** Of a repeated key the last counts, as it does for the clients. */
export function nodeAt(root: Node | undefined, path: JSONPath): Node | undefined {
  return path.reduce<Node | undefined>((node, step) => {
    if (typeof step === "number") return node?.type === "array" ? node.children?.[step] : undefined;
    if (node?.type !== "object") return undefined;
    return node.children?.findLast((member) => member.children?.[0]?.value === step)?.children?.[1];
  }, root);
}

export const lineEnding = (text: string) => (text.includes("\r\n") ? "\r\n" : "\n");

/** The white space inside a container that holds nothing else, not even a comment. */
export function blankInside(text: string, container: Node): string | undefined {
  const inside = text.slice(container.offset + 1, end(container) - 1);
  return inside.trim() === "" ? inside : undefined;
}

export function setInside(text: string, container: Node, inside: string): string {
  return splice(text, container.offset + 1, end(container) - 1, inside);
}

/** Adds a last member (with `key`) or item, laid out like its neighbours. */
export function append(text: string, container: Node, key: string | undefined, value: unknown): string {
  const label = key === undefined ? "" : `${JSON.stringify(key)}: `;
  const last = container.children?.at(-1);
  const outer = indentAt(text, container.offset);
  const indent = last && startsLine(text, last.offset) ? indentAt(text, last.offset) : outer + indentUnit(text);
  const ownLine = lineEnding(text) + indent + label + render(text, value, indent);
  if (blankInside(text, container) !== undefined) return setInside(text, container, ownLine + lineEnding(text) + outer);

  const close = end(container) - 1;
  // After any comment, so that the comment stays beside what it describes.
  const at = endOfContent(text, close);
  const entry = text.slice(at, close).includes("\n") ? ownLine : ` ${label}${JSON.stringify(value)}`;
  if (!last) return splice(text, at, at, entry);
  if (commaAfter(text, last) !== undefined) return splice(text, at, at, `${entry},`);
  return splice(splice(text, at, at, entry), end(last), end(last), ",");
}

export function replace(text: string, node: Node, value: unknown): string {
  const multiline = text.slice(node.offset, end(node)).includes("\n");
  const rendered = multiline ? render(text, value, indentAt(text, node.offset)) : JSON.stringify(value);
  return splice(text, node.offset, end(node), rendered);
}

/** Removes a value with its key, its comma and the white space before it. Comments around it stay. */
export function remove(text: string, value: Node): string {
  const node = value.parent?.type === "property" ? value.parent : value;
  const siblings = node.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(node) - 1];
  const ownComma = commaAfter(text, node);
  const rest = ownComma === undefined ? text : splice(text, ownComma, ownComma + 1);
  // What follows on the same line must not be pulled up, perhaps into a line comment.
  const keepsLine = startsLine(text, node.offset) && !/^[ \t]*[\r\n]/.test(rest.slice(end(node)));
  const without = splice(rest, keepsLine ? node.offset : endOfContent(text, node.offset), end(node));
  const earlierComma = ownComma === undefined && previous ? commaAfter(text, previous) : undefined;
  return earlierComma === undefined ? without : splice(without, earlierComma, earlierComma + 1);
}

const end = (node: Node) => node.offset + node.length;

const splice = (text: string, from: number, to: number, insert = "") => text.slice(0, from) + insert + text.slice(to);

const endOfContent = (text: string, before: number) => text.slice(0, before).trimEnd().length;

const lineBefore = (text: string, offset: number) => text.slice(text.lastIndexOf("\n", offset) + 1, offset);

const startsLine = (text: string, offset: number) => lineBefore(text, offset).trim() === "";

const indentAt = (text: string, offset: number) => /^[ \t]*/.exec(lineBefore(text, offset))?.[0] ?? "";

const indentUnit = (text: string) => /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";

function render(text: string, value: unknown, indent: string): string {
  return JSON.stringify(value, null, indentUnit(text)).replaceAll("\n", lineEnding(text) + indent);
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(end(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}
