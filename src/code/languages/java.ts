import { field, fields, type Node, partOfType, parts } from "../syntax/nodes.ts";
import { anonymousFunction, each, type Found, type Rules, type Walk } from "../syntax/walk.ts";
import { type Language, SLASH_COMMENTS, TRIPLE_QUOTED } from "./shared.ts";

export const java: Language = {
  extensions: ["java"],
  interpreters: [],
  comments: SLASH_COMMENTS,
  longStrings: TRIPLE_QUOTED,
};

function isVisible(node: Node, walk: Walk): boolean {
  const modifiers = partOfType(node, "modifiers")?.children.map((modifier) => modifier?.type) ?? [];
  return modifiers.includes("public") || (walk.scope.membersVisible && !modifiers.includes("private"));
}

function paramsOf(node: Node): string[] | undefined {
  const list = field(node, "parameters");
  const nameOf = (parameter: Node) => field(partOfType(parameter, "variable_declarator") ?? parameter, "name");
  return list && parts(list).flatMap((parameter) => nameOf(parameter)?.text ?? []);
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
  for (const declarator of fields(node, "declarator")) {
    const name = field(declarator, "name")?.text;
    if (!name || !walk.wantsValue(name)) continue;
    walk.define(node, { name, kind: "value", value: field(declarator, "value"), visible: isVisible(node, walk) });
  }
}

export const javaRules = (): Rules => ({
  grammar: "java",
  keywords: ["class", "interface", "enum", "record"],
  commentNodes: ["line_comment", "block_comment"],
  decoratorNodes: ["annotation", "marker_annotation"],
  visit: {
    ...each(["method_declaration", "constructor_declaration", "annotation_type_element_declaration"], (node, walk) =>
      walk.open(node, declared(node, "function", walk)),
    ),
    ...each(["class_declaration", "record_declaration"], (node, walk) =>
      walk.open(node, declared(node, "class", walk), { membersVisible: false }),
    ),
    ...each(["interface_declaration", "annotation_type_declaration"], (node, walk) =>
      walk.open(node, declared(node, "type", walk)),
    ),
    enum_declaration: (node, walk) => walk.open(node, declared(node, "type", walk), { membersVisible: false }),
    enum_constant: (node, walk) => {
      const name = field(node, "name")?.text;
      walk.open(node, { name, kind: "value", value: field(node, "arguments"), visible: true });
    },
    ...each(["field_declaration", "constant_declaration", "local_variable_declaration"], variables),
    ...each(["lambda_expression", "static_initializer", "compact_constructor_declaration"], anonymousFunction),
    block: (node, walk) => {
      if (walk.scope.kind === "class") anonymousFunction(node, walk);
    },
  },
});
