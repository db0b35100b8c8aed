import { LIMITS } from "../../model/limits.ts";
import type { Anchor } from "../../model/schemas/memory.ts";
import { git } from "../git/git.ts";
import { readBlobs } from "../git/objects.ts";
import { isSha } from "../tree/changes.ts";
import type { CommitTree } from "../tree/commit-tree.ts";
import { codeFile, type PathState } from "../tree/tree.ts";

const MOST_COMMITS = 100;

export interface PastVersions {
  versions: PathState[];
  /** False if git failed, or a version is too large or was not fetched. */
  isWhole: boolean;
}

/**
 * The versions of the anchor's file in a commit's history, since the anchor's branch forked from that history.
 * If the anchor held in none of them, its code has not been merged. Going by content survives squashes and rebases.
 */
export function pastVersions({ top, commit }: CommitTree, anchor: Anchor): PastVersions {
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
  const log = git(top, ["log", ...options, range, "--", anchor.path]);
  if (log === undefined) return { versions: [], isWhole: false };
  const atBase = base && git(top, ["rev-parse", "--verify", "--quiet", `${base}:${anchor.path}`])?.trim();
  const shas = [...(atBase ? [atBase] : []), ...[...log.matchAll(/^:\d+ \d+ \w+ (\w+)/gm)].map(([, sha = ""]) => sha)];
  if (anchor.hash === undefined) return { versions: shas.length > 0 ? [{ kind: "folder" }] : [], isWhole: true };
  const blobs = readBlobs(top, shas, LIMITS.codeFileBytes);
  // Zeros stand for a deletion.
  return {
    versions: [...blobs.values()].map(codeFile),
    isWhole: shas.every((sha) => blobs.has(sha) || /^0+$/.test(sha)),
  };
}

/** What it means that some code is nowhere in a commit's history. */
export const NOT_IN_HISTORY = {
  unmerged: "has not been merged into this commit",
  shallow: "is not in this shallow clone's history: fetch the rest to tell whether it was merged",
  unreadable: "is not in the part of its file's history that git could read",
};
