import { gitList } from "./git.ts";

/** What became of a path. An `untracked` one is there too. */
export type Change = "changed" | "untracked" | "deleted";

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

/** The paths in which one commit differs from another. It takes time only for the folders that differ. */
export function gitChanges(top: string, from: string, to: string): Map<string, Change> | undefined {
  const fields = from === to ? [] : gitList(top, ["diff-tree", "-r", "-z", "--no-renames", "--name-status", from, to]);
  if (!fields) return undefined;
  const changes = new Map<string, Change>();
  for (let at = 0; at < fields.length; at += 2) {
    changes.set(fields[at + 1] ?? "", fields[at] === "D" ? "deleted" : "changed");
  }
  return changes;
}
