import { git } from "../git/git.ts";
import { describeObjects } from "../git/objects.ts";

const MOST_BRANCHES = 50;

/** The newest branches that have commits which HEAD lacks. */
export function unmergedBranches(top: string): string[] {
  const options = ["--no-merged=HEAD", "--sort=-committerdate", `--count=${MOST_BRANCHES}`, "--format=%(refname)"];
  return git(top, ["for-each-ref", ...options, "refs/heads", "refs/remotes"])?.match(/.+/g) ?? [];
}

/** The branch that has a path which HEAD has never had. */
export function branchHolding(top: string, branches: string[], path: string): string | undefined {
  const names = branches.map((branch) => `${branch}:${path}`);
  const branch = branches[describeObjects(top, names).findIndex((it) => it?.type === "blob" || it?.type === "tree")];
  const wasHere = (): boolean => git(top, ["rev-list", "-1", "HEAD", "--", path]) !== "";
  return branch && !wasHere() ? branch.replace(/^refs\/\w+\//, "") : undefined;
}
