// Finds the changes to published files that this clone has, and the integration branch does not.
import { PUBLISHED_FOLDER } from "../../model/published.ts";
import { gitList, resolveCommit } from "../git/git.ts";
import { isMemoryPath, listAt } from "./folder.ts";
import { logOfFolder } from "./versions.ts";

export interface ProposedChange {
  file: string;
  change: "added" | "changed" | "deleted";
  /** The local branch that has it. Null if it is not committed. */
  branch: string | null;
}

/** `tip` is that branch's head. What was merged by a squash or a rebase is known by its content. */
export function proposedChanges(top: string, tip: string | null): ProposedChange[] {
  const served = new Set(tip ? listAt(top, tip).map(({ path }) => path) : []);
  const proposal = (file: string, isGone: boolean, branch: string | null): ProposedChange[] =>
    isGone && !served.has(file)
      ? []
      : [{ file, change: isGone ? "deleted" : served.has(file) ? "changed" : "added", branch }];

  const head = resolveCommit(top, "HEAD") ? ["HEAD"] : [];
  const unmerged = logOfFolder(top, ["--source", "--branches", ...head, ...(tip ? ["--not", tip] : [])]);
  const latest = new Map(unmerged.toReversed().map((change) => [`${change.source} ${change.path}`, change]));
  const history = tip && unmerged.length > 0 ? logOfFolder(top, ["-m", tip]) : [];
  const merged = new Set(history.flatMap(({ path, blob, status }) => (status === "D" ? [] : `${blob} ${path}`)));
  const committed = [...latest.values()].flatMap(({ path, blob, status, source }) =>
    merged.has(`${blob} ${path}`) ? [] : proposal(path, status === "D", source.replace(/^refs\/heads\//, "")),
  );

  const options = ["--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", PUBLISHED_FOLDER];
  const uncommitted = (gitList(top, ["status", ...options]) ?? []).flatMap((line) =>
    isMemoryPath(line.slice(3)) ? proposal(line.slice(3), line.slice(0, 2).includes("D"), null) : [],
  );
  return [...uncommitted, ...committed].sort((a, b) => (a.file < b.file ? -1 : Number(a.file > b.file)));
}
