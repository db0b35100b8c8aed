// Makes another tool's ledger Kedge's to carry on, in a new root or where it is. No row of it changes.

import { chmodSync, constants, copyFileSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { truncateCurrent } from "../../ledger/append.ts";
import { publishTip } from "../../ledger/head.ts";
import { auditPath, CURRENT_SEGMENT } from "../../ledger/segments.ts";
import { LIMITS } from "../../model/limits.ts";
import { PRIVATE_FILE, PRIVATE_FOLDER, replaceFile } from "../../platform/durable.ts";
import { claimManifest, fingerprintOf, type StorePaths } from "../../store/home/index.ts";
import { checkFolder, type StoreEngine } from "../../store/index.ts";
import { beginInstall, StoreLock, traceLedger, witnessAt, writeWitness } from "../../store/maintenance.ts";
import { overridesRules } from "../carried-access-rules.ts";
import type { Inspection } from "./inspect-source.ts";
import { changedSincePreview, snapshotOf } from "./snapshot.ts";

/** The caller holds the lock of `target`, which is settled and empty. */
export function copyLedger(
  target: StoreEngine,
  lock: StoreLock,
  { survey, snapshot, carried }: Inspection,
): Promise<void> {
  return beginInstall(target.storePaths, target.witness, { foreign: [], tick: lock.renew }, (folder) => {
    for (const path of carried) {
      lock.renew();
      if (overridesRules(survey.root, target.storePaths.root, path)) continue;
      mkdirSync(join(folder, dirname(path)), PRIVATE_FOLDER);
      copyFileSync(join(survey.root, path), join(folder, path), constants.COPYFILE_FICLONE);
      chmodSync(join(folder, path), PRIVATE_FILE.mode);
    }
    if (snapshotOf(survey.root, lock.renew) !== snapshot) throw changedSincePreview();
    if (survey.walk.damage) truncateCurrent(folder, survey.walk.position.offset);
    claimManifest(folder, fingerprintOf(survey.root));
  });
}

function setTornTailAside(root: string, offset: number): void {
  checkFolder(root, "conflicts/replaced");
  const kept = join(root, "conflicts", "replaced", `${CURRENT_SEGMENT}.${offset}.q`);
  mkdirSync(dirname(kept), PRIVATE_FOLDER);
  replaceFile(kept, readFileSync(auditPath(root, CURRENT_SEGMENT)).subarray(offset));
  truncateCurrent(root, offset);
}

/** The manifest comes last: until then a kill leaves the other tool's store, to be previewed again. */
export async function claimLedger(storePaths: StorePaths, { survey, snapshot }: Inspection): Promise<void> {
  const { root } = storePaths;
  const lock = await StoreLock.take(storePaths, LIMITS.lockWaitMs);
  try {
    if (snapshotOf(root, lock.renew) !== snapshot) throw changedSincePreview();
    if (survey.walk.damage) setTornTailAside(root, survey.walk.position.offset);
    const { tip, trail } = traceLedger(root, lock.renew);
    publishTip(root, tip);
    writeWitness(storePaths.witness, { ...witnessAt(root, tip), trail });
    claimManifest(root, fingerprintOf(root));
  } finally {
    lock.release();
  }
}
