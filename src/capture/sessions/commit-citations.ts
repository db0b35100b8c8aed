import { gitList } from "../../code/git/git.ts";
import { type Citation, idsIn } from "../../recall/usage/usage.ts";
import { sourceKey } from "../extract/finding.ts";

const COMMITS_READ = 1000;

/** The memories that the latest commit messages name, on any local branch. */
export function commitCitations(top: string): Citation[] {
  const log = [
    "log",
    "-z",
    "--no-show-signature",
    `--max-count=${COMMITS_READ}`,
    "--format=%at %B",
    "--branches",
    "HEAD",
    "--",
  ];
  return (gitList(top, log) ?? []).flatMap((commit) => {
    // A rebase changes a commit's hash, but neither its author's time nor its message.
    const at_ms = Number.parseInt(commit, 10) * 1000;
    return idsIn(commit).map((id) => ({ id, source: sourceKey("commit", commit), at_ms }));
  });
}
