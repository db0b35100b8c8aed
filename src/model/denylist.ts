import { KedgeError } from "./errors.ts";
import { createOwnerFinder } from "./redaction/owner-patterns.ts";
import type { Settings } from "./settings.ts";

/** Throws if the text matches a rule. */
export type Denylist = (text: string) => void;

/** A refusal names the rule and never quotes the match, since refusals are logged. */
export function createDenylist(rules: Settings["denylist"]): Denylist {
  const finders = rules.map(({ id, pattern }) => ({ id, find: createOwnerFinder({ name: id, pattern }) }));
  return (text) => {
    const rule = finders.find(({ find }) => find(text).length > 0);
    if (!rule) return;
    const remedy = "Leave that part out. The store's owner sets the rules, in the `denylist` setting.";
    throw new KedgeError("CONTENT_DENIED", `The text matches the denylist's rule "${rule.id}".`, remedy);
  };
}
