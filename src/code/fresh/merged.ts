import { LIMITS } from "../../model/limits.ts";
import type { Anchor } from "../../model/schemas.ts";
import { git, isShallow } from "../git.ts";
import { readBlobs } from "../git-objects.ts";
import { isSha } from "../tree/changes.ts";
import type { CommitTree } from "../tree/commit-tree.ts";
import { codeFile, type PathState } from "../tree/tree.ts";

const MOST_COMMITS = 100;

/**
 * What the anchor's path has held on the way to a commit, since the anchor's own line of work left it.
 * If the anchor held in none of them, its code has not been merged. Going by content survives squashes and rebases.
 */
export function pastVersions({ top, commit }: CommitTree, anchor: Anchor): PathState[] {
  const base = isSha(anchor.commit) ? git(top, ["merge-base", anchor.commit, commit])?.trim() : undefined;
  const range = base ? `${base}..${commit}` : commit;
  const options = [
    "--format=",
    "--raw",
    "--no-abbrev",
    "--no-renames",
    "--root",
    "--full-history",
    "-m",
    `-${MOST_COMMITS}`,
  ];
  const log = git(top, ["log", ...options, range, "--", anchor.path]) ?? "";
  const atBase = base && git(top, ["rev-parse", "--verify", "--quiet", `${base}:${anchor.path}`])?.trim();
  const shas = [...(atBase ? [atBase] : []), ...[...log.matchAll(/^:\d+ \d+ \w+ (\w+)/gm)].map(([, sha = ""]) => sha)];
  if (anchor.hash === undefined) return shas.length > 0 ? [{ kind: "folder" }] : [];
  return [...readBlobs(top, shas, LIMITS.codeFileBytes).values()].map(codeFile);
}

/** What it means that some code is nowhere in a commit's history. */
export function whyNotFound({ top }: CommitTree): string {
  return isShallow(top)
    ? "is not in this shallow clone's history: fetch the rest to tell whether it was merged"
    : "has not been merged into this commit";
}
