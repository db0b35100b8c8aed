// What a store knows of its hub without opening a database. Hooks read this, so it loads nothing slow.

import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { KedgeError } from "../../model/errors.ts";
import type { HubRole } from "../../model/vocabulary.ts";
import { PRIVATE_FOLDER, readIfPresent, replaceFile } from "../../platform/durable.ts";
import { removeTree } from "../../platform/os/held-files.ts";
import { readState, removeState, statePath, writeState } from "../home/state-files.ts";
import type { StorePaths } from "../home/store-paths.ts";

export interface Membership {
  url: string;
  project: string;
  /** The key that signs the project's log. A runner that has never reached its hub has none yet. */
  public_key?: string | undefined;
  /** The member's name and role on joining. The last sync's note has newer ones. */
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
  /** When the last successful sync ended. */
  synced_ms?: number | undefined;
  /** Some sync has read the hub's log to its end. */
  is_loaded?: boolean | undefined;
  member?: string | undefined;
  role?: HubRole | undefined;
  /** Changes made here that the hub does not have. */
  unsent?: number | undefined;
  failure?: { code: string; message: string; remedy: string } | undefined;
}

const tokenFile = (storePaths: StorePaths): string => join(storePaths.keys, "hub.token");

export const isMember = (storePaths: StorePaths): boolean => existsSync(statePath(storePaths, "hub.json"));

export function askForResync(storePaths: StorePaths): void {
  if (isMember(storePaths)) replaceFile(statePath(storePaths, "resync"), "");
}

/** Whether this is the temporary store of `kedge run`. */
export const isRunner = (storePaths: StorePaths): boolean => existsSync(statePath(storePaths, "runner"));
export const markAsRunner = (storePaths: StorePaths): void => replaceFile(statePath(storePaths, "runner"), "");

export function readMembership(storePaths: StorePaths): Membership | undefined {
  const file = statePath(storePaths, "hub.json");
  try {
    return JSON.parse(readIfPresent(file)?.toString() ?? "null") ?? undefined;
  } catch (cause) {
    if (!(cause instanceof SyntaxError)) throw cause;
    const remedy = "Run `kedge hub leave`, then `kedge hub join` again.";
    throw new KedgeError("INVALID_SETTINGS", `${file} is not valid JSON.`, remedy, { cause });
  }
}

export const readSyncNote = (storePaths: StorePaths): SyncNote | undefined => readState(storePaths, "sync.json");

export const readHubToken = (storePaths: StorePaths): string => readIfPresent(tokenFile(storePaths))?.toString() ?? "";

export function writeMembership(storePaths: StorePaths, membership: Membership, token?: string): void {
  for (const folder of [storePaths.keys, statePath(storePaths, "spool")]) mkdirSync(folder, PRIVATE_FOLDER);
  if (token !== undefined) replaceFile(tokenFile(storePaths), token);
  writeState(storePaths, "hub.json", membership);
}

export function writeSyncNote(storePaths: StorePaths, note: SyncNote): void {
  writeState(storePaths, "sync.json", note, { isLocked: true });
}

export const clearSyncNote = (storePaths: StorePaths): void => removeState(storePaths, "sync.json");

export function removeMembership(storePaths: StorePaths): void {
  removeState(storePaths, "hub.json");
  removeTree(tokenFile(storePaths));
  for (const file of ["sync.json", "spool", "resync"] as const) removeState(storePaths, file);
}
