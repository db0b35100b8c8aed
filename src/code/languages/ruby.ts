// Ruby: its files, and what they define.
import { field, type MaybeNode, type Node, parts } from "../syntax/nodes.ts";
import { anonymousFunction, each, type Rules, type Walk } from "../syntax/walk.ts";
import { HEREDOC, type Language } from "./shared.ts";

export const ruby: Language = {
  extensions: ["rb", "rake", "gemspec"],
  interpreters: ["ruby"],
  comments: /^=begin\b[\s\S]*?(?:^=end\b|$(?![\s\S]))|#(?![{$@]).*/.source,
  longStrings: HEREDOC,
};

const ACCESS = ["public", "protected", "private"];

function spell(parameter: Node): string | undefined {
  if (parameter.type === "identifier") return parameter.text;
  if (parameter.type !== "destructured_parameter") return field(parameter, "name")?.text;
  return `[${parameter
    .descendantsOfType("identifier")
    .map((name) => name?.text)
    .join(", ")}]`;
}

const paramsOf = (callable: Node) =>
  parts(field(callable, "parameters")).flatMap((parameter) => spell(parameter) ?? []);

function nameAndOwners(node: MaybeNode): { name: string | undefined; owners: string[] } {
  const owners = node?.text.split("::").filter(Boolean) ?? [];
  return { name: owners.pop(), owners };
}

function method(node: Node, walk: Walk): void {
  const name = field(node, "name")?.text;
  const receiver = field(node, "object");
  const access = field(walk.extentOf(node), "method")?.text;
  walk.open(node, {
    name,
    kind: "function",
    owners: receiver?.type === "constant" ? [receiver.text] : [],
    body: field(node, "body") ?? node.lastChild,
    params: paramsOf(node),
    visible: access ? access === "public" : receiver !== undefined || !walk.scope.owner || walk.scope.membersVisible,
    constructs: name === "initialize",
  });
}

function container(node: Node, walk: Walk): void {
  const kind = node.type === "class" ? "class" : "type";
  walk.open(node, {
    ...nameAndOwners(field(node, "name")),
    kind,
    body: field(node, "body") ?? node.lastChild,
    visible: true,
  });
}

function assignment(node: Node, walk: Walk): void {
  const left = field(node, "left");
  if (!left || left.type === "call" || left.type === "element_reference" || left.type === "left_assignment_list")
    return;
  const { name, owners } = nameAndOwners(left);
  const visible = left.type === "constant" || left.type === "scope_resolution" || left.type === "global_variable";
  walk.define(node, { name: name?.replace(/^[@$]+/, ""), owners, kind: "value", value: field(node, "right"), visible });
}

function classLevelCall(node: Node, walk: Walk): void {
  if (walk.scope.kind !== "class") return;
  const called = field(node, "method")?.text ?? "";
  const given = parts(field(node, "arguments"));
  if (ACCESS.includes(called))
    walk.widen(
      given.find(({ type }) => type === "method"),
      node,
    );
  if (!/^attr_(reader|writer|accessor)$/.test(called)) return;
  for (const symbol of given.filter(({ type }) => type === "simple_symbol")) {
    walk.define(node, { name: symbol.text.slice(1), kind: "value", visible: walk.scope.membersVisible });
  }
}

/** A bare `private` applies to the methods after it. */
function accessSection(node: Node, walk: Walk): void {
  if (walk.scope.kind === "class" && ACCESS.includes(node.text) && node.parent?.type === "body_statement") {
    walk.scope.membersVisible = node.text === "public";
  }
}

export const rubyRules = (): Rules => ({
  grammar: "ruby",
  keywords: ["def", "class", "module"],
  commentNodes: ["comment"],
  isProgram: (_, text) => /^if __FILE__ == \$/m.test(text),
  visit: {
    ...each(["method", "singleton_method"], method),
    ...each(["class", "module"], container),
    singleton_class: (node, walk) => walk.enter(node, "class"),
    ...each(["block", "do_block"], anonymousFunction),
    assignment,
    call: classLevelCall,
    identifier: accessSection,
  },
});
