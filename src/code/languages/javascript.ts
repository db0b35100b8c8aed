// JavaScript, TypeScript and their JSX forms, whose grammars share their node types.
import { field, innermost, type Node, parts } from "../syntax/nodes.ts";
import { anonymousFunction, each, type Found, type Rules, type Walk } from "../syntax/walk.ts";
import {
  bind,
  bindAssignment,
  DEEPEST_PROPERTY,
  FUNCTION_EXPRESSIONS,
  keyName,
  unwrap,
} from "./javascript-bindings.ts";
import { paramsOf } from "./javascript-params.ts";

const LITERALS = new Set(
  "string template_string number true false null undefined regex array object unary_expression binary_expression".split(
    " ",
  ),
);

const isFunction = (node: Node) => FUNCTION_EXPRESSIONS.includes(node.type);

function isVisible(node: Node, name: Node | undefined, walk: Walk): boolean {
  const { scope } = walk;
  if (scope.kind === "namespace") return walk.extentOf(node).type === "export_statement";
  const modifiers = walk.text.slice(node.startIndex, name?.startIndex ?? node.startIndex);
  return scope.membersVisible && name?.type !== "private_property_identifier" && !/\bprivate\s/.test(modifiers);
}

function declared(node: Node, kind: Found["kind"], walk: Walk): Found {
  const name = field(node, "name");
  return { name: keyName(name), kind, body: field(node, "body"), visible: isVisible(node, name, walk) };
}

function callable(node: Node, walk: Walk): void {
  const found = declared(node, "function", walk);
  walk.open(node, { ...found, params: found.name ? paramsOf(node) : [], constructs: found.name === "constructor" });
}

function member(node: Node, walk: Walk): void {
  const name = field(node, "name") ?? field(node, "property");
  bind(node, { name: keyName(name), visible: isVisible(node, name, walk) }, field(node, "value"), walk);
}

function property(node: Node, walk: Walk): void {
  const expression = field(node, "value");
  if (!expression) return;
  const value = unwrap(expression);
  const { depth, local, membersVisible } = walk.scope;
  const isSetting = !local && depth > 0 && depth <= DEEPEST_PROPERTY;
  if (isFunction(value) || value.type === "class" || (isSetting && LITERALS.has(value.type))) {
    bind(node, { name: keyName(field(node, "key")), visible: membersVisible }, expression, walk);
  } else if (value.type === "identifier") exportFromObject(value, walk);
}

/** A name inside `module.exports = { … }` or `export default { … }`. */
function exportFromObject(name: Node, walk: Walk): void {
  const { owner, depth, membersVisible } = walk.scope;
  if (!owner && depth === 1 && membersVisible) walk.exports.add(name.text);
}

function variables(node: Node, walk: Walk): void {
  if (walk.scope.local && node.namedChildCount > 1) return;
  const declarators = parts(node);
  if (declarators.length === 1) walk.widen(declarators[0], node);
  else if (walk.extentOf(node).type === "export_statement") {
    for (const declarator of declarators) walk.exports.add(field(declarator, "name")?.text ?? "");
  }
}

function variable(node: Node, walk: Walk): void {
  const name = field(node, "name");
  if (name?.type !== "identifier") return;
  bind(node, { name: name.text, visible: walk.extentOf(node).type === "export_statement" }, field(node, "value"), walk);
}

function exportStatement(node: Node, walk: Walk): void {
  const declaration = field(node, "declaration");
  if (declaration || field(node, "source")) {
    walk.widen(declaration, node);
    return;
  }
  const value = field(node, "value") ?? parts(node)[0];
  if (value?.type !== "export_clause") bind(node, { name: undefined, visible: true }, value, walk);
  else for (const specifier of parts(value)) walk.exports.add(field(specifier, "name")?.text ?? "");
}

function enumeration(node: Node, walk: Walk): void {
  walk.open(node, declared(node, "type", walk));
  for (const part of parts(field(node, "body"))) {
    walk.define(part, {
      name: keyName(field(part, "name") ?? part),
      kind: "value",
      value: field(part, "value"),
      visible: true,
    });
  }
}

/** In a file that is one IIFE or UMD wrapper, the wrapper's functions are the top level. */
function unwrapFile(program: Node, walk: Walk): void {
  const statements = parts(program).filter(
    (node) => !["empty_statement", "hash_bang_line"].includes(node.type) && node.firstNamedChild?.type !== "string",
  );
  if (statements.length !== 1 || !statements[0]) return;
  const call = innermost(statements[0], (node) =>
    ["expression_statement", "parenthesized_expression", "unary_expression"].includes(node.type)
      ? parts(node)[0]
      : undefined,
  );
  const called = call.type === "call_expression" ? field(call, "function") : undefined;
  const wrapper = called && unwrap(field(called, "object") ?? called);
  if (!wrapper || !isFunction(wrapper)) return;
  for (const node of [wrapper, ...parts(field(call, "arguments")).map(unwrap)]) if (isFunction(node)) walk.skip(node);
}

export const javascript: Rules = {
  comments: ["comment"],
  visit: {
    program: unwrapFile,
    ...each(["function_declaration", "generator_function_declaration", "function_signature"], callable),
    ...each(["method_definition", "method_signature", "abstract_method_signature", ...FUNCTION_EXPRESSIONS], callable),
    ...each(["class_declaration", "abstract_class_declaration", "class"], (node, walk) =>
      walk.open(node, declared(node, "class", walk)),
    ),
    ...each(["interface_declaration", "type_alias_declaration"], (node, walk) =>
      walk.open(node, declared(node, "type", walk)),
    ),
    ...each(["internal_module", "module"], (node, walk) =>
      walk.enter(node, "namespace", walk.define(node, declared(node, "type", walk))),
    ),
    ...each(["field_definition", "public_field_definition"], member),
    ...each(["lexical_declaration", "variable_declaration"], variables),
    property_signature: (node, walk) => {
      if (walk.scope.kind === "class") walk.enter(node, "object", walk.define(node, declared(node, "value", walk)));
    },
    class_static_block: anonymousFunction,
    enum_declaration: enumeration,
    variable_declarator: variable,
    assignment_expression: bindAssignment,
    object: (node, walk) => walk.enter(node, "object", undefined, { depth: Infinity, membersVisible: false }),
    pair: property,
    shorthand_property_identifier: exportFromObject,
    export_statement: exportStatement,
    ambient_declaration: (node, walk) => walk.widen(parts(node)[0], node),
  },
};
