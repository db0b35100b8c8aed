import { parse } from "acorn";
import { ancestor, full } from "acorn-walk";

const BUILT_IN = new Set(
  [Array, Function, Map, Object, Promise, RegExp, Set, String].flatMap((type) => [
    type.name,
    ...[type, type.prototype].flatMap(Object.getOwnPropertyNames),
  ]),
);

const isFunction = (node) => node?.type.includes("Function");
const isClass = (node) => node.type === "ClassDeclaration" || node.type === "ClassExpression";
/** As in `memoize(() => {})` or `a ? () => {} : b`: still a function, though its parameters cannot be read. */
const wrapsFunction = (node) => (node.arguments ?? [node.consequent, node.alternate]).some(isFunction);
const keyOf = (node) => (node.computed ? undefined : (node.key ?? node.property).name);
const lastName = (node) => (node?.type === "MemberExpression" ? keyOf(node) : node?.name);

function isRequire(node) {
  if (node.type === "MemberExpression") return isRequire(node.object);
  return node.type === "CallExpression" && (node.callee.name === "require" || isRequire(node.callee));
}

function parameterName(node) {
  if (node.type === "AssignmentPattern") return parameterName(node.left);
  return node.type === "RestElement" ? node.argument.name && `...${node.argument.name}` : node.name;
}

function literalValue(node) {
  if (node?.type === "Literal" && node.raw !== "null")
    return typeof node.value === "string" ? JSON.stringify(node.value) : String(node.value);
  if (node?.type === "UnaryExpression" && node.argument.type === "Literal")
    return node.operator + literalValue(node.argument);
  if (node?.type !== "ArrayExpression" || node.elements.length === 0) return undefined;
  const items = node.elements.map(literalValue);
  return items.every(Boolean) ? `[${items}]` : undefined;
}

function namesIn(root) {
  const [calls, mentions] = [new Set(), new Set()];
  full(root, (node) => {
    if (node.callee && lastName(node.callee)) calls.add(lastName(node.callee));
    if (lastName(node)) mentions.add(lastName(node));
  });
  return { calls: [...calls].filter((name) => !BUILT_IN.has(name)), mentions: [...mentions] };
}

function describe(node, source) {
  if (isClass(node)) return { type: "class", mentions: namesIn(node).mentions };
  if (isFunction(node)) {
    const params = node.params.map(parameterName);
    return { type: "function", params: params.every(Boolean) ? params : null, ...namesIn(node.body) };
  }
  const value = literalValue(node);
  return value ? { type: "constant", value, text: source.slice(node.start, node.end) } : { type: "other" };
}

/** `Route` for `Route.prototype`, `app` for `app`, and nothing for a module's exports. */
function ownerName(node) {
  const name = lastName(node);
  if (name === "prototype") return ownerName(node.object);
  return !name || name === "exports" || name === "module" ? "" : name;
}

export function javascriptDefinitions(file, source) {
  const definitions = [];
  const add = (owner, name, assigned, ancestors) => {
    let node = assigned;
    while (node?.type === "AssignmentExpression") node = node.right;
    // An import or a re-export defines nothing.
    if (!name || name === "exports" || !node || isRequire(node) || node.name === name) return;
    const local = ancestors.slice(0, -1).some(isFunction);
    if (!local || isFunction(node) || isClass(node) || wrapsFunction(node))
      definitions.push({ file, owner, name, ...describe(node, source) });
  };
  const declaration = (node, _, ancestors) => add("", node.id?.name, node, ancestors);
  const member = (node, _, ancestors) => {
    const [holder, type] = ancestors.slice(-4);
    const accessor = node.kind === "get" || node.kind === "set";
    add(ownerName(type.id ?? holder.id ?? holder.left), keyOf(node), accessor ? node : node.value, ancestors);
  };
  const sourceType = /^(import|export) /m.test(source) ? "module" : "commonjs";
  ancestor(parse(source, { ecmaVersion: "latest", sourceType }), {
    FunctionDeclaration: declaration,
    ClassDeclaration: declaration,
    MethodDefinition: member,
    PropertyDefinition: member,
    VariableDeclarator(node, _, ancestors) {
      const changes = ancestors.at(-2).kind !== "const" && literalValue(node.init) && /[a-z]/.test(node.id.name);
      add("", node.id.name, changes ? node : node.init, ancestors);
    },
    AssignmentExpression({ left, right }, _, ancestors) {
      if (left.type === "MemberExpression") add(ownerName(left.object), keyOf(left), right, ancestors);
      else if (isFunction(right)) add("", left.name, right, ancestors);
      // `module.exports = function name() {}` is known by the function's own name.
      if (lastName(left) === "exports") add("", right.id?.name, right, ancestors);
    },
    Property(node, _, ancestors) {
      if (!isFunction(node.value) && !wrapsFunction(node.value)) return;
      const holder = ancestors.at(-3);
      add(ownerName(holder.id ?? holder.left), keyOf(node), node.kind === "init" ? node.value : node, ancestors);
    },
  });
  return definitions;
}
