// C and C++, which share a grammar.
import { field, fields, innermost, type MaybeNode, type Node, parts } from "../syntax/nodes.ts";
import { anonymousFunction, each, type Rules, type Walk } from "../syntax/walk.ts";
import { type Language, SLASH_COMMENTS } from "./shared.ts";

export const cpp: Language = {
  extensions: ["c", "h", "cc", "cpp", "cxx", "hh", "hpp", "hxx"],
  interpreters: [],
  comments: SLASH_COMMENTS,
  longStrings: null,
};

interface Declared {
  name: string | undefined;
  owners: string[];
  /** Only for a function. A pointer to one has none. */
  params: string[] | undefined;
}

const WITHOUT_FIELD = /^(reference|parenthesized|variadic)_declarator$/;

function nested(node: Node): MaybeNode {
  if (node.type === "attributed_declarator") return node.firstNamedChild;
  return WITHOUT_FIELD.test(node.type) ? node.lastNamedChild : field(node, "declarator");
}

const withoutTemplateArguments = (node: Node) => (field(node, "name") ?? node).text;

/** Splits `A<T>::b` into b and its owners. */
function nameAndOwners(node: MaybeNode): Pick<Declared, "name" | "owners"> {
  const owners: string[] = [];
  if (!node) return { name: undefined, owners };
  const last = innermost(node, (outer) => {
    if (outer.type !== "qualified_identifier") return undefined;
    const scope = field(outer, "scope");
    if (scope) owners.push(withoutTemplateArguments(scope));
    return field(outer, "name");
  });
  return { name: withoutTemplateArguments(last), owners };
}

function parameterName(parameter: Node): string {
  const declarator = field(parameter, "declarator");
  const name = declarator && innermost(declarator, nested);
  return (name?.type === "identifier" ? name : (field(parameter, "type") ?? parameter)).text;
}

function paramsOf(list: MaybeNode): string[] {
  const parameters = parts(list);
  return parameters[0]?.text === "void" ? [] : parameters.map(parameterName);
}

/** A name sits inside the pointers, arrays and parameter lists that make up its type. */
function readDeclarator(declarator: Node): Declared {
  let around: Node | undefined;
  const name = innermost(declarator, (node) => {
    const inner = nested(node);
    if (inner && node.type !== "parenthesized_declarator") around = node;
    return inner;
  });
  const params = around?.type === "function_declarator" ? paramsOf(field(around, "parameters")) : undefined;
  return { ...nameAndOwners(name.type.endsWith("declarator") ? undefined : name), params };
}

const isStatic = (node: Node) =>
  parts(node).some((part) => part.type === "storage_class_specifier" && part.text === "static");

const isVisible = (node: Node, { scope }: Walk) => scope.membersVisible && (scope.kind === "class" || !isStatic(node));

const isConstructor = (name: string | undefined, { scope }: Walk) => name === scope.containers.at(-1);

function functionDefinition(node: Node, walk: Walk): void {
  const declarator = field(node, "declarator");
  if (!declarator) return;
  const declared = readDeclarator(declarator);
  const constructs = isConstructor(declared.name, walk);
  walk.open(node, {
    ...declared,
    kind: "function",
    body: field(node, "body"),
    visible: isVisible(node, walk),
    constructs,
  });
}

function declaration(node: Node, walk: Walk): void {
  const { scope } = walk;
  for (const declarator of fields(node, "declarator")) {
    const declared = readDeclarator(declarator);
    // In a function, `T name(argument);` makes a variable.
    const kind = declared.params && scope.kind !== "function" ? "function" : "value";
    if (kind === "value" && !walk.wantsValue(declared.name ?? "")) continue;
    const value = kind === "value" ? (field(declarator, "value") ?? field(node, "default_value")) : undefined;
    // Attribute macros after a prototype, such as `__THROW __nonnull ((1))`, parse as a variable.
    if (value?.type === "argument_list" && declared.name?.startsWith("__")) continue;
    const constructs = isConstructor(declared.name, walk);
    walk.define(node, { ...declared, kind, value, visible: isVisible(node, walk), constructs });
  }
}

function typedef(node: Node, walk: Walk): void {
  const entries = fields(node, "declarator").map((declarator) =>
    walk.define(node, { name: readDeclarator(declarator).name, kind: "type", visible: isVisible(node, walk) }),
  );
  const type = field(node, "type");
  if (!type || !field(type, "body") || field(type, "name")) return;
  walk.skip(type);
  walk.enter(node, "class", entries[0]);
}

function record(node: Node, walk: Walk): void {
  const body = field(node, "body");
  if (!body) return;
  const kind = node.type === "enum_specifier" ? "type" : "class";
  const found = { ...nameAndOwners(field(node, "name")), kind, body, visible: isVisible(node, walk) } as const;
  walk.open(node, found, { membersVisible: node.type !== "class_specifier" });
}

function namespace(node: Node, walk: Walk): void {
  const names = field(node, "name")?.text.split("::");
  walk.enter(node, "namespace", undefined, { names, membersVisible: names !== undefined && walk.scope.membersVisible });
}

function macro(node: Node, walk: Walk): void {
  const name = field(node, "name")?.text;
  const list = field(node, "parameters");
  const replacement = field(node, "value");
  const params = list && parts(list).map((parameter) => parameter.text);
  const shape = params
    ? ({ kind: "function", params, body: replacement } as const)
    : ({ kind: "value", value: replacement } as const);
  const definition = walk.define(node, { name, ...shape, visible: true })?.definition;
  if (!definition) return;
  // The grammar counts the line's end, and a `//` comment before it, as part of the macro.
  const start = replacement?.startIndex ?? node.startIndex;
  const code = walk.text.slice(start, node.endIndex);
  const comment = [...code.matchAll(/"(?:\\.|[^"\\\n])*"?|\/\/.*/g)].find(([token]) => token.startsWith("//"));
  if (comment && replacement) walk.comment([start + comment.index, start + comment.index + comment[0].length]);
  const end = start + code.slice(0, comment?.index).trimEnd().length;
  definition.span[1] = end;
  definition.headEnd = Math.min(definition.headEnd, end);
  if (definition.value) definition.value[1] = Math.min(definition.value[1], end);
}

export const cppRules = (): Rules => ({
  grammar: "cpp",
  keywords: ["class", "enum", "struct", "union", "namespace", "define"],
  commentNodes: ["comment"],
  visibleByDefault: true,
  visit: {
    function_definition: functionDefinition,
    ...each(["declaration", "field_declaration"], declaration),
    ...each(["class_specifier", "struct_specifier", "union_specifier", "enum_specifier"], record),
    ...each(["preproc_def", "preproc_function_def"], macro),
    ...each(["lambda_expression", "friend_declaration"], anonymousFunction),
    type_definition: typedef,
    ...each(["alias_declaration", "concept_definition"], (node, walk) => {
      walk.define(node, { name: field(node, "name")?.text, kind: "type", visible: isVisible(node, walk) });
    }),
    enumerator: (node, walk) => {
      walk.define(node, { name: field(node, "name")?.text, kind: "value", value: field(node, "value"), visible: true });
    },
    access_specifier: (node, walk) => {
      // The same word before a base class says nothing about the members.
      if (node.nextSibling?.type === ":") walk.scope.membersVisible = node.text === "public";
    },
    namespace_definition: namespace,
    template_declaration: (node, walk) => walk.widen(node.lastNamedChild, node),
  },
});
