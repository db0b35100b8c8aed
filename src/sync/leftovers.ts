// What a runner keeps from one run to the next: what it has seen of the log, and what it could not send.
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { readIfPresent, replaceFile } from "../ledger/durable.ts";
import { randomHex } from "../ledger/hash.ts";
import type { TreeRoot } from "../ledger/proof.ts";
import type { Change } from "../model/hub-schemas.ts";
import { PRIVATE_FOLDER } from "../store/home.ts";
import { readMembership, readSyncNote, spoolFolder } from "../store/membership.ts";
import type { Storage } from "../store/storage.ts";
import { batchesOf } from "./batches.ts";
import { type SyncBook, withBook } from "./book.ts";
import { treeOf } from "./check-page.ts";
import type { HubClient } from "./client.ts";
import { unsentIn } from "./outgoing.ts";
import { filesIn, shipSpools, takeSpool } from "./ship.ts";

interface Pin {
  public_key?: string | undefined;
  floor?: TreeRoot | undefined;
}

export const pinFile = (folder: string): string => join(folder, "pin.json");

export const readPin = (folder: string): Pin => JSON.parse(readIfPresent(pinFile(folder))?.toString() ?? "{}");

function keepPin(storage: Storage, book: SyncBook, folder: string): void {
  const floor = treeOf(book.marks);
  const hasPassed = book.marks.position > 0 || readSyncNote(storage.site)?.synced_ms;
  const public_key = readMembership(storage.site)?.public_key;
  // Another run may have seen more.
  const isNews = public_key && hasPassed && floor.tree_size >= (readPin(folder).floor?.tree_size ?? 0);
  if (isNews) replaceFile(pinFile(folder), JSON.stringify({ public_key, floor }));
}

/** An edit of another's memory holds text that was pulled, and none of that may stay. */
function isOwn(book: SyncBook, change: Change): boolean {
  if (change.op !== "put") return true;
  const { id, origin, conflict_of } = change.memory;
  return origin !== "team" && !conflict_of && (change.base === 0 || book.link(id)?.is_own === true);
}

/** Moves them out of a store that is about to go. Returns how many unsent edits go with it. */
export async function keepLeftovers(storage: Storage, folder: string): Promise<number> {
  const [spool, outbox] = [join(folder, "spool"), join(folder, "outbox")];
  for (const path of [spool, outbox]) mkdirSync(path, PRIVATE_FOLDER);
  for (const file of filesIn(spoolFolder(storage.site))) takeSpool(file, spool);
  return withBook(storage, async (book) => {
    // With a token that only reads, they would pile up for ever.
    const unsent = readSyncNote(storage.site)?.role === "reader" ? [] : await unsentIn(storage, book);
    keepPin(storage, book, folder);
    const own = unsent.filter((change) => isOwn(book, change));
    const key = readMembership(storage.site)?.public_key;
    for (const batch of batchesOf(own, (change) => change))
      replaceFile(join(outbox, `${Date.now()}-${randomHex(8)}${key ? `.${key}` : ""}.json`), JSON.stringify(batch));
    // The hub supersedes a memory by itself when its successor arrives.
    return unsent.filter(
      (change) => change.op === "put" && change.memory.status !== "superseded" && !isOwn(book, change),
    ).length;
  });
}

export const hasUnsentLeftovers = (folder: string): boolean => filesIn(join(folder, "outbox")).length > 0;

/** For a hub that has just passed its checks. What a token may not write waits for a run whose token may. */
export async function shipLeftovers(
  hub: HubClient,
  folder: string,
  { publicKey, mayWrite }: { publicKey: string | undefined; mayWrite: boolean },
): Promise<string[]> {
  // Another project may have taken over the address and the name. A run that never reached its hub knew no key.
  const isForIt = (path: string): boolean => path.endsWith(`.${publicKey}.json`) || /-\w+\.json$/.test(path);
  const notes: string[] = [];
  for (const file of filesIn(join(folder, "outbox")).filter((path) => mayWrite && isForIt(path))) {
    const saved = readIfPresent(file);
    const answer = saved && (await hub.call("changes", { changes: JSON.parse(saved.toString()) }));
    for (const { id, outcome, reason = "It has been changed since." } of answer?.results ?? []) {
      if (outcome === "behind" || outcome === "refused")
        notes.push(`An earlier run's change to ${id} was dropped. ${reason}`);
    }
    rmSync(file, { force: true });
  }
  // Which of them the team has is no longer known here, and the hub counts no others.
  await shipSpools(hub, join(folder, "spool"), () => true);
  return notes;
}
