import { readFileSync } from "node:fs";
import { join } from "node:path";
import { isSystemFile } from "../../model/other-programs-files.ts";
import type { LeftOut } from "../../model/schemas/transfer.ts";
import { sha256Hex } from "../../platform/hash.ts";
import { readStoreFile, type StoreEngine } from "../../store/index.ts";
import { IRREGULAR, isWritable, listFiles } from "../../store/maintenance.ts";
import { sessionIdOf } from "../../store/transcripts/index.ts";
import { isDerived, isLedgerFile, obstacleToCarrying } from "../carried-files.ts";
import type { PurgedText } from "./purged-text.ts";

interface ChosenFiles {
  /** The files that a restore could not make again from the revisions. */
  carried: string[];
  /** The files that a restore could make again but must not, since here they are missing or do not match the ledger. */
  absent: string[];
  leftOut: LeftOut[];
}

function hashAt(root: string, path: string): string | undefined {
  const found = readStoreFile(root, path);
  return found && found !== IRREGULAR ? sha256Hex(found) : undefined;
}

/** Whether this is a transcript or a dream's file of Kedge's own, which was redacted when it was written. */
function isOwnRecord({ catalog }: StoreEngine, path: string): boolean {
  const id = sessionIdOf(path);
  return id ? !!catalog.transcripts.byId(id) : path.startsWith("dreams/") && catalog.dreams.hasFile(path);
}

/** `saved` are the hashes of the revisions that the archive holds. */
export function chooseFiles(
  engine: StoreEngine,
  saved: Set<string>,
  purged: PurgedText,
  advance: () => void,
): ChosenFiles {
  const { root } = engine.storePaths;
  const files = listFiles(root);
  const chosen: ChosenFiles = { carried: [], absent: [], leftOut: [] };
  const leaveOut = (path: string, reason: string): void =>
    void chosen.leftOut.push({ what: engine.redact(path).text, reason });
  const carry = (path: string, isKedges: boolean): boolean => {
    const obstacle = obstacleToCarrying(root, path, isKedges ? undefined : engine.redact);
    const bytes = obstacle || isKedges || isLedgerFile(path) ? undefined : readFileSync(join(root, path));
    const reason = obstacle ?? (bytes && purged.isIn(bytes) && "It holds text that was purged.");
    if (reason) leaveOut(path, reason);
    else chosen.carried.push(path);
    return !reason;
  };
  for (const file of engine.catalog.files.all()) {
    advance();
    const { path, hash } = file;
    // A row can name any path, so only what the listing found inside the store is read.
    const isThere = files.delete(path);
    const isIntact = isThere && hashAt(root, path) === hash;
    const isMadeAgain = saved.has(hash) && isWritable(path) && !file.change_id;
    if (isIntact && isMadeAgain) continue;
    if (file.purged && isThere && !isIntact) leaveOut(path, "It lies where a purged memory was.");
    else if (!(isThere && carry(path, isIntact && saved.has(hash))) && isMadeAgain) chosen.absent.push(path);
  }
  for (const path of [...files].sort())
    if (!isDerived(path) && !isSystemFile(path)) carry(path, isOwnRecord(engine, path));
  return chosen;
}
