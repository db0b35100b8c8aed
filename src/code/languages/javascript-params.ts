import { field, innermost, type Node, parts } from "../syntax/nodes.ts";

function withoutTrimmings(node: Node): Node | undefined {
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
  const node = innermost(parameter, withoutTrimmings);
  if (node.type !== "object_pattern" && node.type !== "array_pattern") return node.text;
  const inner = depth < DEEPEST_PATTERN ? parts(node).map((part) => spell(part, depth + 1)) : [];
  return node.type === "object_pattern" ? `{${inner.join(", ")}}` : `[${inner.join(", ")}]`;
}

export function paramsOf(callable: Node): string[] {
  const list = field(callable, "parameters");
  const parameters = list ? parts(list) : [field(callable, "parameter") ?? []].flat();
  return parameters.map((parameter) => spell(parameter, 0)).filter((name) => name !== "this");
}
