// Tells a file that was tracked in spite of an ignore rule from one that a new rule has made build output.
import { git } from "../git/git.ts";
import { isSha } from "../tree/changes.ts";
import { fileAt } from "../tree/commit-tree.ts";

/** Whether `commit` has this ignored path, and the project has added no rule for it since. */
export function wasTrackedAnyway(top: string, path: string, commit: string | undefined): boolean {
  if (!isSha(commit) || git(top, ["cat-file", "-e", `${commit}:${path}`]) === undefined) return false;
  const args = ["--no-literal-pathspecs", "check-ignore", "--no-index", "--verbose", "--stdin", "-z"];
  const [file = "", , rule] = git(top, args, `./${path}/\0./${path}\0`)?.split("\0") ?? [];
  // A user's own rules are in .git or at an absolute path, and say nothing of what the project builds.
  if (/^(?:\/|\w:)/.test(file) || !file.endsWith(".gitignore")) return true;
  const rulesThen = fileAt(top, commit, file)?.text().split("\n") ?? [];
  return rulesThen.some((line) => line.trim() === rule);
}
