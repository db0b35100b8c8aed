// A folder's anchor has no fingerprint, so git's record of what the folder last held stands in for one.

import { groupBy } from "../../model/group-by.ts";
import { fileAnchor } from "../anchor/build.ts";
import { git, resolveCommit } from "../git/git.ts";
import { Source } from "../source.ts";
import { CommitTree } from "../tree/commit-tree.ts";
import { foldersOf, type ListedTree, type PathState } from "../tree/tree.ts";
import { isAlike, SAME_CODE_SHARE } from "./assess.ts";

const MOST_CANDIDATES = 5;
const MOST_COMPARED = 20;

/** The newest commit in the tree's history that has the folder. */
function lastHolding({ top, commit }: ListedTree, folder: string): CommitTree | undefined {
  const lastChange = commit && git(top, ["rev-list", "-1", commit, "--", folder])?.trim();
  for (const ref of lastChange ? [commit, `${lastChange}^`] : []) {
    const tree = resolveCommit(top, ref) ? new CommitTree(top, ref) : undefined;
    if (tree?.read(folder).kind === "folder") return tree;
  }
  return undefined;
}

function isSameFile(name: string, before: PathState, now: PathState): boolean {
  if (before.kind !== "file" || now.kind !== "file") return false;
  if (before.hash === now.hash) return true;
  const anchor = fileAnchor({ source: new Source(name, before.text()), hash: before.hash }, []);
  return isAlike(anchor, new Source(name, now.text()).whole);
}

/** The new folder that has at least half of a missing one's files, under the names that they had in it. */
export function movedFolder(tree: ListedTree, folder: string): string | undefined {
  const before = lastHolding(tree, folder);
  if (!before) return undefined;
  const inside = before.paths().filter((path) => path.startsWith(`${folder}/`));
  const names = new Set(inside.map((path) => path.slice(folder.length + 1)));
  const arrivals = [...(tree.changesSince(before.commit)?.added ?? [])]
    .flatMap((path) => foldersOf(path).map((place) => ({ place, name: path.slice(place.length + 1) })))
    .filter(({ place, name }) => names.has(name) && before.read(place).kind === "absent");
  const candidates = [...groupBy(arrivals, ({ place }) => place)].sort((a, b) => b[1].length - a[1].length);
  for (const [place, found] of candidates.slice(0, MOST_CANDIDATES)) {
    const sample = found.slice(0, MOST_COMPARED).map(({ name }) => name);
    before.prefetch(sample.map((name) => `${folder}/${name}`));
    tree.prefetch(sample.map((name) => `${place}/${name}`));
    const same = sample.filter((name) =>
      isSameFile(name, before.read(`${folder}/${name}`), tree.read(`${place}/${name}`)),
    );
    if ((same.length / sample.length) * found.length >= SAME_CODE_SHARE * names.size) return place;
  }
  return undefined;
}
