// JavaScript, TypeScript and their JSX forms, whose grammars share their node types.
import { field, innermost, type MaybeNode, type Node, parts } from "../syntax/nodes.ts";
import { anonymousFunction, each, type Found, type Rules, type Walk } from "../syntax/walk.ts";
import { type Language, SLASH_COMMENTS } from "./shared.ts";

export const javascript: Language = {
  extensions: ["js", "jsx", "mjs", "cjs"],
  interpreters: ["node", "nodejs"],
  comments: SLASH_COMMENTS,
  longStrings: /(?<!\\)`(?:\\[\s\S]|[^`\\])*`/.source,
};

export const typescript: Language = {
  ...javascript,
  extensions: ["ts", "mts", "cts"],
  interpreters: ["ts-node", "tsx", "deno", "bun"],
};

export const tsx: Language = { ...javascript, extensions: ["tsx"], interpreters: [] };

// Parameters.

function withoutTypeOrDefault(node: Node): Node | undefined {
  switch (node.type) {
    case "required_parameter":
    case "optional_parameter":
      return field(node, "pattern");
    case "assignment_pattern":
    case "object_assignment_pattern":
      return field(node, "left");
    case "pair_pattern":
      return field(node, "key");
    case "rest_pattern":
      return parts(node)[0];
    default:
      return undefined;
  }
}

const DEEPEST_PATTERN = 4;

function spell(parameter: Node, depth: number): string {
  const node = innermost(parameter, withoutTypeOrDefault);
  if (node.type !== "object_pattern" && node.type !== "array_pattern") return node.text;
  const inner = depth < DEEPEST_PATTERN ? parts(node).map((part) => spell(part, depth + 1)) : [];
  return node.type === "object_pattern" ? `{${inner.join(", ")}}` : `[${inner.join(", ")}]`;
}

function paramsOf(callable: Node): string[] {
  const list = field(callable, "parameters");
  const parameters = list ? parts(list) : [field(callable, "parameter") ?? []].flat();
  return parameters.map((parameter) => spell(parameter, 0)).filter((name) => name !== "this");
}

// Assignments, from which most things get their name.

const FUNCTION_EXPRESSIONS = ["function_expression", "generator_function", "arrow_function"];

const isFunction = (node: Node) => FUNCTION_EXPRESSIONS.includes(node.type);

/** Properties deeper than this are data rather than settings. */
const DEEPEST_PROPERTY = 2;

const TRANSPARENT = new Set([
  "parenthesized_expression",
  "as_expression",
  "satisfies_expression",
  "non_null_expression",
]);
const NOT_CONTAINERS = new Set(["prototype", "exports", "module", "this"]);

/** Something that a value is assigned to. `module.exports` itself has no name. */
type Target = Pick<Found, "name" | "owners" | "visible"> & { isVariable?: boolean };

const unwrap = (expression: Node): Node =>
  innermost(expression, (node) => {
    if (TRANSPARENT.has(node.type)) return parts(node)[0];
    const freezes = node.type === "call_expression" && field(node, "function")?.text === "Object.freeze";
    return freezes ? parts(field(node, "arguments"))[0] : undefined;
  });

const keyName = (key: MaybeNode): string | undefined => (key?.type === "string" ? key.text.slice(1, -1) : key?.text);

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
  // Compilers announce each with `exports.x = void 0`.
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
function bind(node: Node, first: Target, expression: MaybeNode, walk: Walk): void {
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
  if (value && (value.type === "class" || isFunction(value))) {
    bindCallable(node, value, targets, walk);
  } else if (!value || !isImport(value)) bindValue(node, last, value, targets, walk);
}

function bindAssignment(node: Node, walk: Walk): void {
  const target = targetOf(field(node, "left"));
  if (target) bind(node, target, field(node, "right"), walk);
}

// Declarations.

const LITERALS =
  /^(string|template_string|number|true|false|null|undefined|regex|array|object|(un|bin)ary_expression)$/;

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
  if (isFunction(value) || value.type === "class" || (isSetting && LITERALS.test(value.type))) {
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

export const javascriptRules = (): Rules => ({
  grammar: "javascript",
  family: "javascript",
  keywords: ["function", "class", "type", "interface", "enum", "const", "let", "var", "static", "module", "namespace"],
  commentNodes: ["comment"],
  decoratorNodes: ["decorator"],
  isProgram: (_, text) => /^if \((?:require\.main ===? module|import\.meta\.main)/m.test(text),
  reExports: () => /^export (?:type )?\{([^{}]*)\} from/gm,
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
});

export const typescriptRules = (): Rules => ({ ...javascriptRules(), grammar: "typescript" });

export const tsxRules = (): Rules => ({ ...javascriptRules(), grammar: "tsx" });
