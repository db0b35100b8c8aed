import { stampSegments } from "../ledger/segments.ts";
import { isReadOnlyFailure } from "../model/errors.ts";
import { leaseRefusal, lockFile, takeFileLock } from "./lock.ts";
import type { Site } from "./site.ts";
import { readWitness } from "./witness.ts";

/** Runs a check that only reads. Writers are held up only if one got in the way, since a write in progress looks like damage. */
export async function lookAtRest<Seen>(site: Site, waitMs: number, look: () => Seen): Promise<Seen> {
  const progress = () => JSON.stringify([readWitness(site.witness), stampSegments(site.root)]);
  const before = progress();
  const wasLeased = leaseRefusal(site.root) !== undefined;
  const seen = look();
  if (!wasLeased && progress() === before) return seen;
  // Not the lease, which is a file in the store.
  const unlock = await takeFileLock(lockFile(site.state), waitMs).catch((error) =>
    isReadOnlyFailure(error) ? undefined : Promise.reject(error),
  );
  try {
    return look();
  } finally {
    unlock?.();
  }
}
