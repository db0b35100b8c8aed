import { field, fields, type Node, parts } from "../syntax/nodes.ts";
import { anonymousFunction, each, type Rules, type Walk } from "../syntax/walk.ts";
import { type Language, SLASH_COMMENTS } from "./shared.ts";

export const go: Language = {
  extensions: ["go"],
  interpreters: [],
  comments: SLASH_COMMENTS,
  longStrings: "`[^`]*`",
};

const isCapitalized = (name = "") => /^\p{Lu}/u.test(name);

const paramsOf = (callable: Node): string[] =>
  parts(field(callable, "parameters")).flatMap((parameter) => {
    const names = fields(parameter, "name");
    return (names.length > 0 ? names : [field(parameter, "type") ?? parameter]).map((node) => node.text);
  });

function callable(node: Node, walk: Walk): void {
  const name = field(node, "name")?.text;
  const receiver = field(node, "receiver")?.descendantsOfType("type_identifier")[0]?.text;
  const owners = receiver ? [receiver] : [];
  const visible = [...owners, name].every(isCapitalized);
  walk.open(node, { name, kind: "function", owners, body: field(node, "body"), params: paramsOf(node), visible });
}

function type(node: Node, walk: Walk): void {
  const name = field(node, "name")?.text;
  const shape = field(node, "type");
  const isStruct = shape?.type === "struct_type";
  const body = isStruct || shape?.type === "interface_type" ? shape.child(1) : undefined;
  walk.open(node, { name, kind: isStruct ? "class" : "type", body, visible: isCapitalized(name) });
}

function values(node: Node, walk: Walk): void {
  const given = parts(field(node, "value"));
  for (const [index, { text: name }] of fields(node, "name").entries()) {
    if (name === "_") continue;
    const value = given[index];
    const visible = isCapitalized(name);
    if (value?.type !== "func_literal") walk.define(node, { name, kind: "value", value, visible });
    else walk.define(node, { name, kind: "function", body: field(value, "body"), params: paramsOf(value), visible });
  }
}

function localClosure(node: Node, walk: Walk): void {
  const value = field(node, "right")?.firstNamedChild;
  if (value?.type !== "func_literal") return;
  const name = field(node, "left")?.firstNamedChild?.text;
  walk.skip(value);
  walk.open(node, { name, kind: "function", body: field(value, "body"), params: paramsOf(value), visible: false });
}

export const goRules = (): Rules => ({
  grammar: "go",
  keywords: ["func", "type", "const", "var"],
  commentNodes: ["comment"],
  visit: {
    ...each(["function_declaration", "method_declaration", "method_elem"], callable),
    ...each(["type_spec", "type_alias"], type),
    ...each(["const_spec", "var_spec"], values),
    ...each(["type_declaration", "const_declaration", "var_declaration"], (node, walk) => {
      // In a group, the keyword belongs to no single name.
      if (node.child(1)?.isNamed) walk.widen(node.child(1), node);
    }),
    field_declaration: (node, walk) => {
      if (walk.scope.kind === "class") values(node, walk);
    },
    short_var_declaration: localClosure,
    func_literal: anonymousFunction,
  },
});
