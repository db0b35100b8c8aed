// In C and C++, a name sits inside the pointers, arrays and parameter lists that make up its type.
import { field, innermost, type MaybeNode, type Node, parts } from "../syntax/nodes.ts";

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
export function nameAndOwners(node: MaybeNode): Pick<Declared, "name" | "owners"> {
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

export function readDeclarator(declarator: Node): Declared {
  let around: Node | undefined;
  const name = innermost(declarator, (node) => {
    const inner = nested(node);
    if (inner && node.type !== "parenthesized_declarator") around = node;
    return inner;
  });
  const params = around?.type === "function_declarator" ? paramsOf(field(around, "parameters")) : undefined;
  return { ...nameAndOwners(name.type.endsWith("declarator") ? undefined : name), params };
}
