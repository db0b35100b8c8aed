// What a work tree held at one time, in few bytes: its commit, and a mark for each file that differed from that.
import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { ifPresent } from "../../platform/durable.ts";
import { sha256Hex } from "../../platform/hash.ts";
import { gitDirectories } from "../../store/home/index.ts";
import { gitChanges } from "../git/status.ts";
import { ListedWorkTree } from "./listed-work-tree.ts";
import { isListed } from "./walk.ts";

export interface Snapshot {
  commit: string | undefined;
  files: [path: string, mark: string][];
  /** Changes with how much of the repository is here: which files, which submodules, and how deep a history. */
  extent: string;
  submodules: [folder: string, snapshot: Snapshot][];
}

/** Changes whenever the file does. */
export function fileMark(top: string, path: string): string {
  const stats = ifPresent(() => statSync(join(top, path), { throwIfNoEntry: false }));
  return stats ? `${stats.size} ${stats.ctimeMs}` : "";
}

/** A submodule's own submodules are left out, as they are from every listing. */
export function snapshotOf(tree: ListedWorkTree, isSubmodule = false): Snapshot {
  const status = tree.status();
  const paths = status ? [...status.keys()].filter(isListed) : tree.paths();
  const folders = status && !isSubmodule ? tree.checkedOutSubmodules() : [];
  const common = status && gitDirectories(tree.top)?.commonDir;
  const extent = common ? [fileMark(common, "shallow"), folders, [...tree.sparsePaths()]] : [];
  return {
    commit: status && tree.commit,
    files: paths.map((path) => [path, fileMark(tree.top, path)]),
    extent: sha256Hex(JSON.stringify(extent)).slice(0, 16),
    submodules: folders.map((folder) => {
      const inner = new ListedWorkTree(resolve(tree.top, folder), true);
      inner.deadline = tree.deadline;
      return [folder, snapshotOf(inner, true)];
    }),
  };
}

/** Every path that a snapshot names. */
export const pathsIn = ({ files, submodules }: Snapshot): string[] => [
  ...files.map(([path]) => path),
  ...submodules.flatMap(([folder, inner]) => [folder, ...pathsIn(inner).map((path) => folder + path)]),
];

/** The paths that may differ between two snapshots. Undefined if that cannot be told. */
export function changedBetween(top: string, before: Snapshot, now: Snapshot): string[] | undefined {
  if (before.extent !== now.extent) return undefined;
  const committed = before.commit && now.commit ? gitChanges(top, before.commit, now.commit) : undefined;
  if (!committed && before.commit !== now.commit) return undefined;
  const [old, recent] = [new Map(before.files), new Map(now.files)];
  const edited = [...old.keys(), ...recent.keys()].filter((path) => old.get(path) !== recent.get(path));
  const changed = new Set([...(committed?.keys() ?? []), ...edited]);
  for (const [at, [folder, inner]] of now.submodules.entries()) {
    const was = before.submodules[at]?.[1];
    const inside = was && changedBetween(join(top, folder), was, inner);
    if (!inside) return undefined;
    for (const path of inside) changed.add(folder + path);
  }
  return [...changed].filter(isListed);
}
