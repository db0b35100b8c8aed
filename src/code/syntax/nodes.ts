import type { Node } from "@vscode/tree-sitter-wasm";
import type { Span } from "./outline.ts";

export type { Node };
export type MaybeNode = Node | null | undefined;

export const field = (node: MaybeNode, name: string): Node | undefined => node?.childForFieldName(name) ?? undefined;

export const fields = (node: Node, name: string): Node[] =>
  node.childrenForFieldName(name).filter((child): child is Node => child?.isNamed === true);

/** A node's named children, without comments. */
export const parts = (node: MaybeNode): Node[] =>
  node?.namedChildren.filter((child): child is Node => child !== null && !child.isExtra) ?? [];

export const partOfType = (node: MaybeNode, ...types: string[]): Node | undefined =>
  parts(node).find((part) => types.includes(part.type));

export const spanOf = (node: Node): Span => [node.startIndex, node.endIndex];

/** Steps inward for as long as `inner` gives a node. A loop, since nesting can be deeper than the stack. */
export function innermost(node: Node, inner: (node: Node) => MaybeNode): Node {
  let current = node;
  for (let next = inner(current); next; next = inner(current)) current = next;
  return current;
}

function firstUndecorated(node: Node, decorators: string[]): Node | undefined {
  for (const child of node.children) {
    if (!child || child.isExtra || decorators.includes(child.type)) continue;
    const first = child.type === "modifiers" ? firstUndecorated(child, decorators) : child;
    if (first) return first;
  }
  return undefined;
}

/** Where a declaration starts once its decorators, annotations or attributes are left out. */
export function undecoratedStart(node: Node, text: string, decorators: string[] = []): number {
  const mayBeDecorated = "@[#".includes(text.charAt(node.startIndex));
  return ((mayBeDecorated && firstUndecorated(node, decorators)) || node).startIndex;
}
