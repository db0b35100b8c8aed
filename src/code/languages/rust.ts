import { field, innermost, type Node, parts } from "../syntax/nodes.ts";
import { anonymousFunction, each, type Found, type Rules, type Walk } from "../syntax/walk.ts";
import { type Language, SLASH_COMMENTS } from "./shared.ts";

export const rust: Language = {
  extensions: ["rs"],
  interpreters: [],
  comments: SLASH_COMMENTS,
  longStrings: null,
};

const BINDING_MODES = ["mut_pattern", "ref_pattern", "reference_pattern"];

function spell(parameter: Node): string {
  const pattern = innermost(field(parameter, "pattern") ?? parameter, (node) =>
    BINDING_MODES.includes(node.type) ? node.lastNamedChild : undefined,
  );
  if (pattern.namedChildCount === 0) return pattern.text;
  const names = pattern.descendantsOfType(["identifier", "shorthand_field_identifier"]);
  const bound = names.filter((name) => name?.id !== field(pattern, "type")?.id).map((name) => name?.text);
  return pattern.type === "struct_pattern" ? `{${bound.join(", ")}}` : `[${bound.join(", ")}]`;
}

const paramsOf = (callable: Node): string[] =>
  parts(field(callable, "parameters"))
    .filter(({ type }) => type === "parameter" || type === "identifier")
    .map(spell)
    .filter((name) => name !== "self");

const declared = (node: Node, kind: Found["kind"], walk: Walk): Found => ({
  name: field(node, "name")?.text,
  kind,
  body: kind === "value" ? undefined : field(node, "body"),
  value: field(node, "value"),
  visible: walk.scope.membersVisible || node.firstNamedChild?.type === "visibility_modifier",
});

function implementation(node: Node, walk: Walk): void {
  const type = field(node, "type");
  const names = type && [innermost(type, (outer) => field(outer, "type") ?? field(outer, "name")).text];
  walk.enter(node, "class", undefined, { names, membersVisible: field(node, "trait") !== undefined });
}

function localClosure(node: Node, walk: Walk): void {
  const value = field(node, "value");
  if (value?.type !== "closure_expression") return;
  walk.skip(value);
  const found = { name: spell(node), body: field(value, "body"), params: paramsOf(value), visible: false };
  walk.open(node, { ...found, kind: "function" });
}

export const rustRules = (): Rules => ({
  grammar: "rust",
  keywords: ["fn", "type", "enum", "struct", "union", "trait", "const", "let", "static", "mut", "macro_rules"],
  commentNodes: ["line_comment", "block_comment"],
  reExports: () => /^pub use [\w:]*::\{?([^;}]*)/gm,
  visit: {
    ...each(["function_item", "function_signature_item"], (node, walk) =>
      walk.open(node, { ...declared(node, "function", walk), params: paramsOf(node) }),
    ),
    ...each(["struct_item", "union_item"], (node, walk) =>
      walk.open(node, declared(node, "class", walk), { membersVisible: false }),
    ),
    ...each(["enum_item", "trait_item", "type_item", "associated_type"], (node, walk) =>
      walk.open(node, declared(node, "type", walk)),
    ),
    ...each(["const_item", "static_item", "field_declaration"], (node, walk) => {
      walk.define(node, declared(node, "value", walk));
    }),
    enum_variant: (node, walk) => walk.open(node, declared(node, "value", walk)),
    mod_item: (node, walk) => {
      // `mod name;` only brings in another file.
      if (!field(node, "body")) return;
      walk.enter(node, "namespace", walk.define(node, declared(node, "type", walk)), { membersVisible: false });
    },
    macro_definition: (node, walk) => {
      const visible = node.previousNamedSibling?.text.startsWith("#[macro_export") ?? false;
      walk.define(node, { ...declared(node, "function", walk), body: field(node, "name")?.nextSibling, visible });
    },
    impl_item: implementation,
    let_declaration: localClosure,
    closure_expression: anonymousFunction,
  },
});
