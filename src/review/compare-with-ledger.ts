import { lstatSync } from "node:fs";
import { dirname, join } from "node:path";
import type { ChangeReason } from "../model/vocabulary.ts";
import { ifPresent } from "../platform/durable.ts";
import { sha256Hex } from "../platform/hash.ts";
import { readStoreFile, type StoreEngine } from "../store/index.ts";
import { type Found, IRREGULAR, type KnownFile, obstacleTo } from "../store/maintenance.ts";

/** A place where the disk and the ledger disagree. */
export interface Finding {
  change_id: string;
  path: string;
  reason: ChangeReason;
  hash: string | null;
  /** Undefined for a new file. */
  recorded: KnownFile | undefined;
  /** Whether there is something of the store's own to move into quarantine. */
  isDetachable: boolean;
}

/** Null where there are no bytes to read. */
export const hashOf = (found: Found): string | null => (found instanceof Buffer ? sha256Hex(found) : null);

const isPurged = ({ catalog }: StoreEngine, { id }: KnownFile): boolean => !!id && !!catalog.memoryById(id)?.purged;

function reasonFor(found: Found, recorded: KnownFile | undefined, isLinked: boolean): ChangeReason {
  if (isLinked) return "linked";
  if (!recorded) return "new";
  if (recorded.foreign_seq !== null && recorded.change_id === null) return "foreign";
  if (!found) return "deleted";
  return found === IRREGULAR || (recorded.id && !found.includes(recorded.id)) ? "replaced" : "edited";
}

/** Compares one path with what the ledger says of it. Only content counts: a time is easily set. */
export function compareWithLedger(
  engine: StoreEngine,
  path: string,
  entry: KnownFile | undefined,
): Finding | undefined {
  const { root } = engine.storePaths;
  const found = readStoreFile(root, path);
  const hash = hashOf(found);
  const isIntact = hash === entry?.hash;
  if (isIntact && entry.foreign_seq === null) return undefined;
  // A purged memory has no text to go back to, so whatever lies at its path counts as a new file.
  const recorded = entry && !isPurged(engine, entry) ? entry : undefined;
  // Where there is no row, or a quarantine has taken the file away, an empty path is as it should be.
  const isAccountedFor = !recorded || recorded.change_id !== null;
  if (isAccountedFor ? !found || isIntact : !found && !recorded.live) return undefined;

  const obstacle = obstacleTo(root, dirname(path));
  // Nothing behind a linked folder is moved, so this would be found again after every capture.
  if (obstacle && isAccountedFor) return undefined;
  const stats = ifPresent(() => lstatSync(obstacle ?? join(root, path)));
  const isLinked = !!stats && (stats.isSymbolicLink() || (stats.isFile() && stats.nlink > 1 && !isIntact));
  const reason = reasonFor(found, recorded, isLinked);
  return {
    change_id: engine.catalog.reviews.nextId(sha256Hex(path)),
    path,
    reason,
    hash,
    recorded,
    isDetachable: !obstacle && !!found,
  };
}
