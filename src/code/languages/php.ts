// PHP: its files, and what they define.
import { field, type MaybeNode, type Node, partOfType, parts } from "../syntax/nodes.ts";
import { anonymousFunction, each, type Found, type Rules, type Walk } from "../syntax/walk.ts";
import { HASH_COMMENTS, HEREDOC, type Language, SLASH_COMMENTS } from "./shared.ts";

export const php: Language = {
  extensions: ["php"],
  interpreters: ["php"],
  // "#[" starts an attribute.
  comments: `${SLASH_COMMENTS}|(?!#\\[)${HASH_COMMENTS}`,
  longStrings: HEREDOC,
};

const CLOSURES = ["anonymous_function", "arrow_function"];

const bare = (name: MaybeNode) => name?.text.replace(/^[&$\s]+/, "");

const isVisible = (node: Node) => (partOfType(node, "visibility_modifier")?.text ?? "public") === "public";

const paramsOf = (callable: Node) =>
  parts(field(callable, "parameters")).flatMap((parameter) => bare(field(parameter, "name")) ?? []);

const declared = (node: Node, kind: Found["kind"]): Found => ({
  name: bare(field(node, "name")),
  kind,
  body: field(node, "body"),
  value: field(node, "value") ?? field(node, "default_value"),
  visible: isVisible(node),
});

function callable(node: Node, walk: Walk): void {
  // A constructor's parameter that has a visibility is also a property of its class.
  for (const parameter of parts(field(node, "parameters"))) {
    if (parameter.type === "property_promotion_parameter") walk.define(parameter, declared(parameter, "value"));
  }
  const found = declared(node, "function");
  walk.open(node, { ...found, params: paramsOf(node), constructs: found.name === "__construct" });
}

function members(node: Node, walk: Walk): void {
  for (const element of parts(node).filter(({ type }) => type.endsWith("_element"))) {
    const [name, value] = parts(element);
    walk.define(node, { name: bare(name), kind: "value", value, visible: isVisible(node) });
  }
}

function assignment(node: Node, walk: Walk): void {
  const left = field(node, "left");
  if (left?.type !== "variable_name") return;
  const value = field(node, "right");
  const found = { name: bare(left), visible: true };
  if (value && CLOSURES.includes(value.type)) {
    walk.skip(value);
    walk.open(node, { ...found, kind: "function", body: field(value, "body"), params: paramsOf(value) });
  } else walk.define(node, { ...found, kind: "value", value });
}

function defineCall(node: Node, walk: Walk): void {
  if (field(node, "function")?.text !== "define") return;
  const [name, value] = parts(field(node, "arguments"));
  walk.define(node, { name: /^(["'])(\w+)\1$/.exec(name?.text ?? "")?.[2], kind: "value", value, visible: true });
}

function namespace(node: Node, walk: Walk): void {
  // Without braces, a namespace lasts until the next one.
  const siblings = field(node, "body") ? [] : node.parent?.namedChildren;
  const next = siblings?.find((other) => other?.type === node.type && other.startIndex > node.startIndex);
  const end = field(node, "body")?.endIndex ?? next?.startIndex ?? Infinity;
  walk.enter(node, "namespace", undefined, { names: field(node, "name")?.text.split("\\"), end });
}

export const phpRules = (): Rules => ({
  grammar: "php",
  keywords: ["function", "class", "interface", "enum", "trait", "const"],
  commentNodes: ["comment"],
  decoratorNodes: ["attribute_list"],
  visit: {
    ...each(["function_definition", "method_declaration"], callable),
    ...each(["class_declaration", "trait_declaration", "anonymous_class"], (node, walk) =>
      walk.open(node, declared(node, "class")),
    ),
    ...each(["interface_declaration", "enum_declaration"], (node, walk) => walk.open(node, declared(node, "type"))),
    ...each(["const_declaration", "property_declaration"], members),
    ...each(CLOSURES, anonymousFunction),
    enum_case: (node, walk) => {
      walk.define(node, declared(node, "value"));
    },
    assignment_expression: assignment,
    function_call_expression: defineCall,
    namespace_definition: namespace,
  },
});
