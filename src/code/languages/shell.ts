import { field, parts } from "../syntax/nodes.ts";
import type { Rules } from "../syntax/walk.ts";
import { HASH_COMMENTS, HEREDOC, type Language } from "./shared.ts";

export const shell: Language = {
  extensions: ["sh", "bash"],
  interpreters: ["sh", "bash", "dash", "ksh"],
  comments: HASH_COMMENTS,
  longStrings: HEREDOC,
};

export const shellRules = (): Rules => ({
  grammar: "bash",
  keywords: ["function"],
  commentNodes: ["comment"],
  visit: {
    function_definition: (node, walk) => {
      const name = field(node, "name")?.text;
      walk.open(node, { name, kind: "function", body: field(node, "body"), visible: !name?.startsWith("_") });
    },
    declaration_command: (node, walk) => {
      for (const part of parts(node)) walk.widen(part, node);
    },
    command: (node, walk) => {
      // `NAME=value command` sets nothing beyond that command.
      for (let part = node.firstNamedChild; part?.type === "variable_assignment"; part = part.nextNamedSibling)
        walk.skip(part);
    },
    variable_assignment: (node, walk) => {
      const name = field(node, "name");
      if (name?.type !== "variable_name") return;
      const visible = walk.extentOf(node).firstChild?.type === "export";
      walk.define(node, { name: name.text, kind: "value", value: field(node, "value"), visible });
    },
  },
});
