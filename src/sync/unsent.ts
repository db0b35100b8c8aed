// What a runner keeps from one run to the next: what it has seen of the log, and what it could not send.

import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { TreeRoot } from "../ledger/proof.ts";
import type { Change } from "../model/hub/messages.ts";
import type { InputOf } from "../model/hub/routes.ts";
import { PRIVATE_FOLDER, readIfPresent, replaceFile } from "../platform/durable.ts";
import { randomHex } from "../platform/hash.ts";
import { parseObject } from "../platform/json-object.ts";
import { removeFile } from "../platform/os/held-files.ts";
import { readJson, statePath } from "../store/home/index.ts";
import type { StoreEngine } from "../store/index.ts";
import { readMembership, readSyncNote } from "../store/sharing/index.ts";
import { batchesOf } from "./batches.ts";
import { treeOf } from "./check-page.ts";
import type { HubClient } from "./client.ts";
import { unsentIn } from "./outgoing.ts";
import { filesIn, shipSpools, takeSpool } from "./send-usage.ts";
import { type SyncState, withSyncState } from "./sync-state.ts";

interface Pin {
  public_key?: string | undefined;
  floor?: TreeRoot | undefined;
}

export const pinFile = (folder: string): string => join(folder, "pin.json");

export const readPin = (folder: string): Pin => readJson(pinFile(folder), "To trust the hub afresh, delete it.") ?? {};

function keepPin(engine: StoreEngine, syncState: SyncState, folder: string): void {
  const floor = treeOf(syncState.marks);
  const hasPassed = syncState.marks.position > 0 || readSyncNote(engine.storePaths)?.synced_ms;
  const public_key = readMembership(engine.storePaths)?.public_key;
  // Another run may have seen more.
  const isNews = public_key && hasPassed && floor.tree_size >= (readPin(folder).floor?.tree_size ?? 0);
  if (isNews) replaceFile(pinFile(folder), JSON.stringify({ public_key, floor }));
}

/** An edit of another's memory holds text that was pulled, and none of that may stay. */
function isOwn(syncState: SyncState, change: Change): boolean {
  if (change.op !== "put") return true;
  const { id, origin, conflict_of } = change.memory;
  return origin !== "team" && !conflict_of && (change.base === 0 || syncState.link(id)?.is_own === true);
}

/** Moves unsent changes and usage out of a store that is about to be removed. Returns how many edits cannot be kept. */
export async function keepUnsent(engine: StoreEngine, folder: string): Promise<number> {
  const [spool, outbox] = [join(folder, "spool"), join(folder, "outbox")];
  for (const path of [spool, outbox]) mkdirSync(path, PRIVATE_FOLDER);
  for (const file of filesIn(statePath(engine.storePaths, "spool"))) takeSpool(file, spool);
  return withSyncState(engine, async (syncState) => {
    // A reader's changes can never be sent, and would pile up for ever.
    const unsent = readSyncNote(engine.storePaths)?.role === "reader" ? [] : await unsentIn(engine, syncState);
    keepPin(engine, syncState, folder);
    const own = unsent.filter((change) => isOwn(syncState, change));
    const key = readMembership(engine.storePaths)?.public_key;
    for (const batch of batchesOf(own, (change) => change))
      replaceFile(join(outbox, `${Date.now()}-${randomHex(8)}${key ? `.${key}` : ""}.json`), JSON.stringify(batch));
    // The hub supersedes a memory by itself when its successor arrives.
    return unsent.filter(
      (change) => change.op === "put" && change.memory.status !== "superseded" && !isOwn(syncState, change),
    ).length;
  });
}

export const hasKeptUnsent = (folder: string): boolean => filesIn(join(folder, "outbox")).length > 0;

/**
 * Sends what earlier runs kept, to a hub that has just passed its checks. Changes wait for a run whose token may write.
 */
export async function shipUnsent(
  hub: HubClient,
  folder: string,
  { publicKey, mayWrite }: { publicKey: string | undefined; mayWrite: boolean },
): Promise<string[]> {
  // Another project may have taken over the address and the name. A run that never reached its hub knew no key.
  const isForIt = (path: string): boolean => path.endsWith(`.${publicKey}.json`) || /-\w+\.json$/.test(path);
  const notes: string[] = [];
  for (const file of filesIn(join(folder, "outbox")).filter((path) => mayWrite && isForIt(path))) {
    const saved = readIfPresent(file);
    const request = saved && parseObject<InputOf<"changes">>(`{"changes":${saved}}`);
    if (saved && !request) {
      notes.push(`${file} is damaged, so an earlier run's changes were not sent. Correct it, or delete it.`);
      continue;
    }
    const answer = request && (await hub.call("changes", request));
    for (const { id, outcome, reason = "It has been changed since." } of answer?.results ?? []) {
      if (outcome === "behind" || outcome === "refused")
        notes.push(`An earlier run's change to ${id} was dropped. ${reason}`);
    }
    removeFile(file);
  }
  // Which memories the team has is no longer known here, so all events are sent. The hub ignores unknown ids.
  await shipSpools(hub, join(folder, "spool"), () => true);
  return notes;
}
