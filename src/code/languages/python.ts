// Python: its files, and what they define.
import { field, innermost, type MaybeNode, type Node, parts, spanOf } from "../syntax/nodes.ts";
import type { Rules, Walk } from "../syntax/walk.ts";
import { type Language, TRIPLE_QUOTED } from "./shared.ts";

const DOCSTRING = /(?="""|''')(?<=^[ \t]{0,200})(?:"""[\s\S]*?(?:"""|$(?![\s\S]))|'''[\s\S]*?(?:'''|$(?![\s\S])))/
  .source;

export const python: Language = {
  extensions: ["py", "pyi", "pyw"],
  interpreters: ["python", "pypy"],
  comments: `${DOCSTRING}|#.*`,
  longStrings: TRIPLE_QUOTED,
};

const UNPACKING = ["pattern_list", "tuple_pattern", "list_pattern"];

const isPublic = (name = "") => !name.startsWith("_") || /^__\w+__$/.test(name);

function paramsOf(callable: Node): string[] {
  const names = parts(field(callable, "parameters"))
    .map((parameter) => innermost(parameter, (node) => node.firstNamedChild))
    .filter((node) => node.type === "identifier")
    .map((node) => node.text);
  return names[0] === "self" || names[0] === "cls" ? names.slice(1) : names;
}

function docstring(block: MaybeNode, walk: Walk): void {
  let first = block?.firstNamedChild;
  // Each step to a sibling searches the parent from its start.
  if (first?.type === "comment") first = block?.namedChildren.find((child) => child?.type !== "comment");
  const only =
    first?.type === "expression_statement" && first.namedChildCount === 1 ? first.firstNamedChild : undefined;
  if (only?.type === "string" || only?.type === "concatenated_string") walk.comment(spanOf(only));
}

function block(node: Node, kind: "function" | "class", walk: Walk): void {
  const name = field(node, "name")?.text;
  const body = field(node, "body");
  const params = kind === "function" ? paramsOf(node) : undefined;
  docstring(body, walk);
  walk.open(node, { name, kind, body, params, visible: isPublic(name), constructs: name === "__init__" });
}

function listExports(value: MaybeNode, walk: Walk): void {
  for (const name of value?.descendantsOfType("string_content") ?? []) if (name) walk.exports.add(name.text);
}

function assign(node: Node, target: MaybeNode, value: MaybeNode, walk: Walk): void {
  if (target?.type !== "identifier") return;
  const name = target.text;
  const visible = isPublic(name);
  if (name === "__all__" && !walk.scope.owner) {
    walk.exportsAreComplete = true;
    listExports(value, walk);
  }
  if (value?.type !== "lambda") walk.define(node, { name, kind: "value", value, visible });
  else walk.define(node, { name, kind: "function", body: field(value, "body"), params: paramsOf(value), visible });
}

function assignment(node: Node, walk: Walk): void {
  const targets = [field(node, "left")];
  let value = field(node, "right");
  for (; value?.type === "assignment"; value = field(value, "right")) {
    walk.skip(value);
    targets.push(field(value, "left"));
  }
  for (const target of targets) {
    if (target && UNPACKING.includes(target.type)) {
      const values = value?.type === "expression_list" || value?.type === "tuple" ? parts(value) : [];
      for (const [index, name] of parts(target).entries()) assign(node, name, values[index], walk);
    } else assign(node, target, value, walk);
  }
}

export const pythonRules = (): Rules => ({
  grammar: "python",
  keywords: ["def", "class", "type"],
  commentNodes: ["comment"],
  isProgram: (path, text) => /(?:^|\/)__main__\.py$/.test(path) || /^if __name__ ?== ?["']__main__/m.test(text),
  reExports: (path) => (/(?:^|\/)__init__\.py$/.test(path) ? /^from \.\S* import (?:\(([^()]*)\)|(.*))/gm : undefined),
  testFiles: /^test|_test\.py$/,
  visit: {
    module: docstring,
    function_definition: (node, walk) => block(node, "function", walk),
    class_definition: (node, walk) => block(node, "class", walk),
    assignment,
    augmented_assignment: (node, walk) => {
      if (field(node, "left")?.text === "__all__") listExports(field(node, "right"), walk);
    },
    type_alias_statement: (node, walk) => {
      const name = innermost(node, (outer) => outer.firstNamedChild).text;
      walk.define(node, { name, kind: "type", visible: isPublic(name) });
    },
  },
});
