// The folder where the files of outside changes wait.

import { lstatSync, mkdirSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { CHANGE_ID } from "../../model/vocabulary.ts";
import { ifPresent, PRIVATE_FOLDER, syncDirectory } from "../../platform/durable.ts";
import { removeTree, rename } from "../../platform/os/held-files.ts";
import { obstacleTo } from "../write/path-checks.ts";

const QUARANTINE = "conflicts/quarantine";

/** What a commit does to quarantine. It is part of the intent, so recovery does the same. */
export interface QuarantineWork {
  detach: { from: string; change_id: string; name: string }[];
  erase: string[];
}

export const folderOf = (changeId: string): string => `${QUARANTINE}/${changeId}`;

/** Where a change's file lies, if it had one and that is still there. */
export function capturedPath(root: string, changeId: string): string | undefined {
  const folder = folderOf(changeId);
  const names =
    !CHANGE_ID.test(changeId) || obstacleTo(root, folder)
      ? []
      : (ifPresent(() => readdirSync(join(root, folder))) ?? []);
  const name = names.sort().find((one) => one.endsWith(".q"));
  return name && `${folder}/${name}`;
}

/** Removes a change's folder. It only unlinks, so what a captured link leads to or shares an inode with is spared. */
export function eraseCaptured(root: string, changeId: string): void {
  if (!CHANGE_ID.test(changeId) || obstacleTo(root, QUARANTINE)) return;
  removeTree(join(root, folderOf(changeId)));
  ifPresent(() => syncDirectory(join(root, QUARANTINE)));
}

/**
 * Moves files into quarantine and erases others, and can be repeated. A rename keeps the inode, so what an editor still
 * writes through an open handle is kept too.
 */
export function applyToQuarantine(root: string, { detach, erase }: QuarantineWork): void {
  const changed = new Set<string>();
  for (const { from, change_id, name } of detach) {
    const [source, folder] = [join(root, from), join(root, folderOf(change_id))];
    if (obstacleTo(root, dirname(from)) || obstacleTo(root, folderOf(change_id))) continue;
    if (capturedPath(root, change_id) || !lstatSync(source, { throwIfNoEntry: false })) continue;
    mkdirSync(folder, PRIVATE_FOLDER);
    // The suffix keeps other tools from taking it for a memory.
    ifPresent(() => rename(source, join(folder, `${name}.q`)));
    for (const one of [folder, dirname(folder), join(root, "conflicts"), dirname(source)]) changed.add(one);
  }
  for (const folder of changed) syncDirectory(folder);
  for (const changeId of erase) eraseCaptured(root, changeId);
}
