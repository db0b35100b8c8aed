// In JavaScript, most things get their name from what they are assigned to.
import { field, innermost, type MaybeNode, type Node, parts } from "../syntax/nodes.ts";
import type { Found, Walk } from "../syntax/walk.ts";
import { paramsOf } from "./javascript-params.ts";

export const FUNCTION_EXPRESSIONS = ["function_expression", "generator_function", "arrow_function"];

/** Properties deeper than this are data rather than settings. */
export const DEEPEST_PROPERTY = 2;

const TRANSPARENT = new Set([
  "parenthesized_expression",
  "as_expression",
  "satisfies_expression",
  "non_null_expression",
]);
const NOT_CONTAINERS = new Set(["prototype", "exports", "module", "this"]);

/** Something that a value is assigned to. `module.exports` itself has no name. */
export type Target = Pick<Found, "name" | "owners" | "visible"> & { isVariable?: boolean };

export const unwrap = (expression: Node): Node =>
  innermost(expression, (node) => {
    if (TRANSPARENT.has(node.type)) return parts(node)[0];
    const freezes = node.type === "call_expression" && field(node, "function")?.text === "Object.freeze";
    return freezes ? parts(field(node, "arguments"))[0] : undefined;
  });

export const keyName = (key: MaybeNode): string | undefined =>
  key?.type === "string" ? key.text.slice(1, -1) : key?.text;

function isImport(value: Node): boolean {
  const source = innermost(value, (node) => {
    if (node.type === "await_expression") return parts(node)[0];
    return node.type === "member_expression" ? field(node, "object") : undefined;
  });
  return source.type === "call_expression" && /^(require|import)$/.test(field(source, "function")?.text ?? "");
}

function targetOf(left: MaybeNode): Target | undefined {
  if (!left) return undefined;
  const path: string[] = [];
  const root = innermost(left, (node) => {
    const key = field(node, node.type === "subscript_expression" ? "index" : "property");
    if (!key || (node.type === "subscript_expression" && key.type !== "string")) return undefined;
    path.push(keyName(key) ?? "");
    return field(node, "object");
  });
  if (root.type !== "identifier" && root.type !== "this") return undefined;
  path.push(root.text);
  path.reverse();
  const names = path.filter((name) => !NOT_CONTAINERS.has(name));
  const visible = path[0] === "exports" || (path[0] === "module" && path[1] === "exports");
  // `X.prototype = {…}` fills X without defining it.
  const name = NOT_CONTAINERS.has(path.at(-1) ?? "") ? undefined : names.pop();
  return { name, owners: names, visible, isVariable: path.length === 1 };
}

function bindCallable(node: Node, value: Node, targets: Target[], walk: Walk): void {
  const isClass = value.type === "class";
  const kind = isClass ? "class" : "function";
  const shape = { kind, body: field(value, "body"), params: isClass ? undefined : paramsOf(value) } as const;
  const visible = targets.some((target) => target.visible);
  const entries = targets.map((target) => walk.define(node, { ...target, ...shape, visible }));
  const name = field(value, "name")?.text;
  if (name && !targets.some((target) => target.name === name)) {
    const owners = targets.find((target) => target.name)?.owners;
    entries.push(walk.define(node, { name, owners, ...shape, visible }));
  }
  walk.skip(value);
  walk.enter(node, kind, entries.find(Boolean));
}

function bindValue(node: Node, expression: MaybeNode, value: MaybeNode, targets: Target[], walk: Walk): void {
  const visible = targets.some((target) => target.visible);
  const source = value?.type === "identifier" ? value.text : undefined;
  if (source && visible && !walk.scope.owner) walk.exports.add(source);
  // Compilers announce each export with `exports.x = void 0`.
  const isPlaceholder = value?.type === "unary_expression" && value.text === "void 0";
  const entries = targets
    .filter((target) => !target.isVariable)
    .map((target) => {
      const forwards = node.type === "assignment_expression" && (isPlaceholder || source === target.name);
      return walk.define(node, { ...target, kind: "value", value: expression, visible, forwards });
    });
  if (value?.type !== "object") return;
  walk.skip(value);
  const [{ owners = [], name }] = targets as [Target];
  const owner = entries.find(Boolean);
  const names = name ? [...owners, name] : owners;
  const depth = walk.scope.depth + 1;
  walk.enter(node, "object", owner, { names, depth, membersVisible: visible || owner !== undefined });
}

/** Defines what `node` declares by giving `expression` to `first`, and to the rest of a chain `a = b = …`. */
export function bind(node: Node, first: Target, expression: MaybeNode, walk: Walk): void {
  const targets = [first];
  let last = expression;
  let value = last && unwrap(last);
  while (value?.type === "assignment_expression") {
    walk.skip(value);
    const target = targetOf(field(value, "left"));
    if (target) targets.push(target);
    last = field(value, "right");
    value = last && unwrap(last);
  }
  if (!walk.scope.owner && !walk.scope.local && targets.some((target) => target.visible)) {
    for (const { name, owners } of targets) if (name && !owners?.length) walk.exports.add(name);
  }
  if (value && (value.type === "class" || FUNCTION_EXPRESSIONS.includes(value.type))) {
    bindCallable(node, value, targets, walk);
  } else if (!value || !isImport(value)) bindValue(node, last, value, targets, walk);
}

export function bindAssignment(node: Node, walk: Walk): void {
  const target = targetOf(field(node, "left"));
  if (target) bind(node, target, field(node, "right"), walk);
}
