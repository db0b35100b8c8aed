// What a store knows of its hub without opening a database. Hooks read this, so it loads nothing slow.

import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { KedgeError } from "../../model/errors.ts";
import type { HubRole } from "../../model/vocabulary.ts";
import { readIfPresent, replaceFile } from "../../platform/durable.ts";
import { readObject } from "../../platform/json-object.ts";
import { PRIVATE_FOLDER } from "../home/home.ts";
import type { StorePaths } from "../home/store-paths.ts";

export interface Membership {
  url: string;
  project: string;
  /** The key that signs the project's log. A runner that has never reached its hub has none yet. */
  public_key?: string | undefined;
  /** As they were on joining. The last sync's note is newer. */
  member?: string | undefined;
  role?: HubRole | undefined;
  /** The owner has accepted plain HTTP to another machine. */
  allow_http?: boolean | undefined;
}

/** How the last sync went. */
export interface SyncNote {
  at_ms: number;
  /** The size of this store's ledger then. */
  rows: number;
  /** The end of the last one that succeeded. */
  synced_ms?: number | undefined;
  /** Some sync has read the hub's log to its end. */
  is_loaded?: boolean | undefined;
  member?: string | undefined;
  role?: HubRole | undefined;
  /** Changes made here that the hub does not have. */
  unsent?: number | undefined;
  failure?: { code: string; message: string; remedy: string } | undefined;
}

const membershipFile = (storePaths: StorePaths): string => join(storePaths.state, "hub.json");
const tokenFile = (storePaths: StorePaths): string => join(storePaths.keys, "hub.token");
const noteFile = (storePaths: StorePaths): string => join(storePaths.state, "sync.json");
const runnerFile = (storePaths: StorePaths): string => join(storePaths.state, "runner");
export const syncDatabaseFile = (storePaths: StorePaths): string => join(storePaths.state, "sync.sqlite");
export const spoolFolder = (storePaths: StorePaths): string => join(storePaths.state, "spool");
/** While this exists, what the store last agreed with the hub says nothing about its ledger. */
export const resyncFile = (storePaths: StorePaths): string => join(storePaths.state, "resync");

export const isMember = (storePaths: StorePaths): boolean => existsSync(membershipFile(storePaths));

export function askForResync(storePaths: StorePaths): void {
  if (isMember(storePaths)) replaceFile(resyncFile(storePaths), "");
}

/** Whether it is the throwaway store of `kedge run`. */
export const isRunner = (storePaths: StorePaths): boolean => existsSync(runnerFile(storePaths));
export const markAsRunner = (storePaths: StorePaths): void => replaceFile(runnerFile(storePaths), "");

export function readMembership(storePaths: StorePaths): Membership | undefined {
  const file = membershipFile(storePaths);
  try {
    return JSON.parse(readIfPresent(file)?.toString() ?? "null") ?? undefined;
  } catch (cause) {
    if (!(cause instanceof SyntaxError)) throw cause;
    const remedy = "Run `kedge hub leave`, then `kedge hub join` again.";
    throw new KedgeError("INVALID_SETTINGS", `${file} is not valid JSON.`, remedy, { cause });
  }
}

export const readSyncNote = (storePaths: StorePaths): SyncNote | undefined => readObject(noteFile(storePaths));

export const readHubToken = (storePaths: StorePaths): string => readIfPresent(tokenFile(storePaths))?.toString() ?? "";

export function writeMembership(storePaths: StorePaths, membership: Membership, token?: string): void {
  for (const folder of [storePaths.keys, spoolFolder(storePaths)]) mkdirSync(folder, PRIVATE_FOLDER);
  if (token !== undefined) replaceFile(tokenFile(storePaths), token);
  replaceFile(membershipFile(storePaths), JSON.stringify(membership));
}

export function writeSyncNote(storePaths: StorePaths, note: SyncNote): void {
  replaceFile(noteFile(storePaths), JSON.stringify(note), { temp: `${noteFile(storePaths)}.tmp` });
}

export const clearSyncNote = (storePaths: StorePaths): void => rmSync(noteFile(storePaths), { force: true });

export function removeMembership(storePaths: StorePaths): void {
  for (const path of [
    membershipFile(storePaths),
    tokenFile(storePaths),
    noteFile(storePaths),
    spoolFolder(storePaths),
    resyncFile(storePaths),
  ]) {
    rmSync(path, { recursive: true, force: true });
  }
}
