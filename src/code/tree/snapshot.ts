// What a work tree held at one time, in few bytes: its commit, and a mark for each file that differed from that.
import { statSync } from "node:fs";
import { join } from "node:path";
import { ifPresent } from "../../platform/durable.ts";
import { gitChanges } from "../git/status.ts";
import type { ListedWorkTree } from "./listed-work-tree.ts";
import { isListed } from "./walk.ts";

export interface Snapshot {
  commit: string | undefined;
  files: [path: string, mark: string][];
}

/** Changes whenever the file does. */
export function fileMark(top: string, path: string): string {
  const stats = ifPresent(() => statSync(join(top, path), { throwIfNoEntry: false }));
  return stats ? `${stats.size} ${stats.ctimeMs}` : "";
}

export function snapshotOf(tree: ListedWorkTree): Snapshot {
  const status = tree.status();
  const paths = status ? [...[...status.keys()].filter(isListed), ...tree.submoduleFiles()] : tree.paths();
  return { commit: status && tree.commit, files: paths.map((path) => [path, fileMark(tree.top, path)]) };
}

/** The paths that may differ between two snapshots. Undefined if that cannot be told. */
export function changedBetween(top: string, before: Snapshot, now: Snapshot): string[] | undefined {
  const committed = before.commit && now.commit ? gitChanges(top, before.commit, now.commit) : undefined;
  if (!committed && before.commit !== now.commit) return undefined;
  const [old, recent] = [new Map(before.files), new Map(now.files)];
  const edited = [...old.keys(), ...recent.keys()].filter((path) => old.get(path) !== recent.get(path));
  return [...new Set([...(committed?.keys() ?? []), ...edited])].filter(isListed);
}
