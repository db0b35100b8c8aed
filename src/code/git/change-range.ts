import { KedgeError } from "../../model/errors.ts";
import { git, isShallow, resolveCommit } from "./git.ts";

/** A branch's own commits, as a pull request shows them: without what the base has gained since the branch left it. */
export interface ChangeRange {
  /** Where the branch left the base. */
  start: string;
  end: string;
  commits: Set<string>;
}

export function changeBetween(top: string, base: string, head: string): ChangeRange {
  const [from, end] = [resolveCommit(top, base), resolveCommit(top, head)];
  if (!from || !end) {
    const message = `${JSON.stringify(from ? head : base)} is not a commit in this repository.`;
    throw new KedgeError("NOT_FOUND", message, "Check the name. In a shallow clone, fetch that commit first.");
  }
  const start = git(top, ["merge-base", from, end])?.trim();
  const listed = start && git(top, ["rev-list", `${start}..${end}`]);
  if (start && listed !== undefined) return { start, end, commits: new Set(listed.split("\n")) };
  const remedy = isShallow(top)
    ? "This clone is shallow. Run `git fetch --unshallow`, or check it out with `fetch-depth: 0`."
    : "Name the branch that this one was made from.";
  throw new KedgeError("NOT_FOUND", `Git cannot tell where this branch left ${JSON.stringify(base)}.`, remedy);
}
