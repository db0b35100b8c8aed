import { stampSegments } from "../../ledger/segments.ts";
import { isReadOnlyFailure } from "../../model/errors.ts";
import { takeFileLock } from "../../platform/file-lock.ts";
import { statePath } from "../home/state-files.ts";
import type { StorePaths } from "../home/store-paths.ts";
import { leaseRefusal } from "../write/lock.ts";
import { readWitness } from "../write/witness.ts";

/** Runs a check that only reads. Writers are held up only if one got in the way, since a write in progress looks like damage. */
export async function checkBetweenWrites<Seen>(
  storePaths: StorePaths,
  waitMs: number,
  look: () => Seen,
): Promise<Seen> {
  const progress = () => JSON.stringify([readWitness(storePaths.witness), stampSegments(storePaths.root)]);
  const before = progress();
  const wasLeased = leaseRefusal(storePaths.root) !== undefined;
  const seen = look();
  if (!wasLeased && progress() === before) return seen;
  // Takes the lock without the lease, since writing the lease would change the store.
  const unlock = await takeFileLock(statePath(storePaths, "lock.sqlite"), waitMs).catch((error) =>
    isReadOnlyFailure(error) ? undefined : Promise.reject(error),
  );
  try {
    return look();
  } finally {
    unlock?.();
  }
}
