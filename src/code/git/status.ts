import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { git, gitList } from "./git.ts";

/** What became of a path. An `added` or `untracked` one is new. */
export type Change = "changed" | "added" | "untracked" | "deleted";

/** How many fields stand before the path, in the record of an ordinary change and of a conflict. */
const FIELDS: Record<string, number> = { "1": 8, u: 10, "?": 1 };

/** The paths in which the work tree differs from the commit that is checked out. Git looks at every file for this. */
export function gitStatus(top: string): Map<string, Change> | undefined {
  const options = ["--porcelain=v2", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty"];
  const records = gitList(top, ["status", ...options]);
  if (!records) return undefined;
  const changes = new Map<string, Change>();
  for (const record of records) {
    const fields = record.split(" ");
    const [kind = "", states = ""] = fields;
    const count = FIELDS[kind];
    if (count === undefined) continue;
    // A file that was taken out of git's index is given as deleted, and afterwards as untracked.
    const change = kind === "?" ? "untracked" : kind === "1" && states.includes("D") ? "deleted" : "changed";
    changes.set(fields.slice(count).join(" "), change);
  }
  return changes;
}

export interface Unwatched {
  /** The files that may differ from the commit, although `git status` is silent about them. */
  changes: Map<string, Change>;
  /** The files that a sparse checkout leaves out. */
  sparse: Set<string>;
}

/** The files that git has been told not to look at, by `--assume-unchanged`, `--skip-worktree` or a sparse checkout. */
export function gitUnwatched(top: string): Unwatched {
  const unwatched: Unwatched = { changes: new Map(), sparse: new Set() };
  const folders = new Map<string, boolean>();
  // "S" is a file that is skipped, and a small letter one that is assumed to be unchanged.
  for (const [record] of `\0${git(top, ["ls-files", "-v", "-z"]) ?? ""}`.matchAll(/\0[Sa-z] [^\0]+/g)) {
    const path = record.slice(3);
    const folder = dirname(path);
    if (!folders.has(folder)) folders.set(folder, existsSync(join(top, folder)));
    if (folders.get(folder) && existsSync(join(top, path))) unwatched.changes.set(path, "changed");
    else if (record[1]?.toUpperCase() === "S") unwatched.sparse.add(path);
    else unwatched.changes.set(path, "deleted");
  }
  return unwatched;
}

/** The paths that differ from a commit: in the commit `to`, or else among the tracked files of the work tree. */
export function gitChanges(top: string, from: string, to?: string): Map<string, Change> | undefined {
  const diff = to ? ["diff-tree", "-r", from, to] : ["diff", "--no-ext-diff", from];
  const fields = from === to ? [] : gitList(top, [...diff, "-z", "--no-renames", "--name-status", "--"]);
  if (!fields) return undefined;
  const changes = new Map<string, Change>();
  for (let at = 0; at < fields.length; at += 2) {
    changes.set(fields[at + 1] ?? "", fields[at] === "D" ? "deleted" : fields[at] === "A" ? "added" : "changed");
  }
  return changes;
}
