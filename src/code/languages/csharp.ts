import { field, type Node, partOfType, parts } from "../syntax/nodes.ts";
import { anonymousFunction, each, type Found, type Rules, type Walk } from "../syntax/walk.ts";
import { type Language, SLASH_COMMENTS, TRIPLE_QUOTED } from "./shared.ts";

export const csharp: Language = {
  extensions: ["cs"],
  interpreters: [],
  comments: SLASH_COMMENTS,
  longStrings: TRIPLE_QUOTED,
};

function isVisible(node: Node, walk: Walk): boolean {
  const modifiers = parts(node).flatMap((part) => (part.type === "modifier" ? part.text : []));
  return modifiers.includes("public") || (walk.scope.membersVisible && !modifiers.includes("private"));
}

function paramsOf(node: Node): string[] | undefined {
  const list = partOfType(node, "parameter_list");
  // The grammar puts the name of a `params` array directly in the list.
  const arrayName = field(list, "name")?.text ?? [];
  const parameters = parts(list).filter((part) => part.type === "parameter");
  return list && parameters.flatMap((parameter) => field(parameter, "name")?.text ?? []).concat(arrayName);
}

const declared = (node: Node, kind: Found["kind"], walk: Walk): Found => ({
  name: field(node, "name")?.text,
  kind,
  body: field(node, "body"),
  params: paramsOf(node),
  visible: isVisible(node, walk),
  constructs: node.type === "constructor_declaration",
});

function variables(node: Node, walk: Walk): void {
  for (const declarator of parts(partOfType(node, "variable_declaration"))) {
    const name = declarator.type === "variable_declarator" ? field(declarator, "name")?.text : undefined;
    if (!name || !walk.wantsValue(name)) continue;
    walk.define(node, { name, kind: "value", value: parts(declarator)[1], visible: isVisible(node, walk) });
  }
}

function property(node: Node, walk: Walk): void {
  const given = field(node, "value");
  const value = given?.type === "arrow_expression_clause" ? parts(given)[0] : given;
  walk.enter(node, "function", walk.define(node, { ...declared(node, "value", walk), value }));
}

function namespace(node: Node, walk: Walk): void {
  const end = field(node, "body")?.endIndex ?? Infinity;
  walk.enter(node, "namespace", undefined, { names: field(node, "name")?.text.split("."), end, membersVisible: false });
}

export const csharpRules = (): Rules => ({
  grammar: "c-sharp",
  keywords: ["class", "interface", "enum", "struct", "record", "namespace"],
  commentNodes: ["comment"],
  decoratorNodes: ["attribute_list"],
  visit: {
    ...each(["method_declaration", "constructor_declaration", "local_function_statement"], (node, walk) =>
      walk.open(node, declared(node, "function", walk)),
    ),
    ...each(["class_declaration", "struct_declaration", "record_declaration"], (node, walk) =>
      walk.open(node, declared(node, "class", walk), { membersVisible: false }),
    ),
    ...each(["interface_declaration", "enum_declaration", "delegate_declaration"], (node, walk) =>
      walk.open(node, declared(node, "type", walk)),
    ),
    ...each(["property_declaration", "event_declaration", "enum_member_declaration"], property),
    ...each(["field_declaration", "event_field_declaration", "local_declaration_statement"], variables),
    ...each(["namespace_declaration", "file_scoped_namespace_declaration"], namespace),
    ...each(["lambda_expression", "anonymous_method_expression", "indexer_declaration"], anonymousFunction),
    ...each(["operator_declaration", "conversion_operator_declaration", "destructor_declaration"], anonymousFunction),
  },
});
