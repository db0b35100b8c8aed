// Restores into a store that has no rows: it becomes the archived store, byte for byte.

import { constants, copyFileSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { KedgeError } from "../../model/errors.ts";
import { type OnProgress, startStep } from "../../model/progress.ts";
import { PRIVATE_FILE, PRIVATE_FOLDER } from "../../platform/durable.ts";
import type { StoreEngine } from "../../store/index.ts";
import { beginInstall, isWritable, listFiles, REVISIONS_FILE } from "../../store/maintenance.ts";
import { overridesRules } from "../carried-access-rules.ts";
import { isDerived } from "../carried-files.ts";
import type { Unpacked } from "./unpack.ts";

function fill(
  folder: string,
  target: string,
  { engine, absent }: Unpacked,
  withheld: Set<string>,
  advance: () => void,
): void {
  const { root } = engine.storePaths;
  const folders = new Set<string>();
  const placeOf = (path: string): string => {
    if (!folders.has(dirname(path))) mkdirSync(join(folder, dirname(path)), PRIVATE_FOLDER);
    folders.add(dirname(path));
    return join(folder, path);
  };
  const carried = new Set(
    [...listFiles(root)].filter((path) => !isDerived(path) && !overridesRules(root, target, path)),
  );
  if (existsSync(join(root, REVISIONS_FILE))) carried.add(REVISIONS_FILE);
  for (const path of carried) copyFileSync(join(root, path), placeOf(path), constants.COPYFILE_FICLONE);
  for (const { path, hash, id, change_id } of engine.catalog.files.all()) {
    advance();
    if (change_id || carried.has(path) || absent.has(path) || !isWritable(path) || withheld.has(id ?? "")) continue;
    const content = engine.revisions.read(hash);
    if (content) writeFileSync(placeOf(path), content, { ...PRIVATE_FILE, flag: "wx" });
  }
}

/** The memories in `withheld` get no file, so they are never served before the caller has purged them. */
export function install(
  target: StoreEngine,
  archive: Unpacked,
  withheld: Set<string>,
  onProgress: OnProgress,
): Promise<void> {
  return target.locked(async (lock) => {
    await target.settle(lock);
    if (target.witness.tip.seq > 0) {
      throw new KedgeError(
        "CONFLICT",
        "The store was written to while the archive was being checked.",
        "Restore again.",
      );
    }
    const advance = startStep(onProgress, "Writing files", archive.state.memories, lock.renew);
    const { foreign } = archive.engine.witness;
    await beginInstall(target.storePaths, target.witness, { foreign, tick: lock.renew }, (folder) =>
      archive.engine.revisions.atRest(() => fill(folder, target.storePaths.root, archive, withheld, advance)),
    );
    startStep(onProgress, "Indexing");
    await target.settle(lock);
  });
}
