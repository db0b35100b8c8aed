// What a store knows of its hub without opening a database. Hooks read this, so it loads nothing slow.

import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { readIfPresent, replaceFile } from "../ledger/durable.ts";
import { readObject } from "../ledger/json-object.ts";
import { KedgeError } from "../model/errors.ts";
import type { HubRole } from "../model/vocabulary.ts";
import { PRIVATE_FOLDER } from "./home.ts";
import type { Site } from "./site.ts";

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

const membershipFile = (site: Site): string => join(site.state, "hub.json");
const tokenFile = (site: Site): string => join(site.keys, "hub.token");
const noteFile = (site: Site): string => join(site.state, "sync.json");
const runnerFile = (site: Site): string => join(site.state, "runner");
export const syncDatabaseFile = (site: Site): string => join(site.state, "sync.sqlite");
export const spoolFolder = (site: Site): string => join(site.state, "spool");
/** While this exists, what the store last agreed with the hub says nothing about its ledger. */
export const resyncFile = (site: Site): string => join(site.state, "resync");

export const isMember = (site: Site): boolean => existsSync(membershipFile(site));

export function askForResync(site: Site): void {
  if (isMember(site)) replaceFile(resyncFile(site), "");
}

/** Whether it is the throwaway store of `kedge run`. */
export const isRunner = (site: Site): boolean => existsSync(runnerFile(site));
export const markAsRunner = (site: Site): void => replaceFile(runnerFile(site), "");

export function readMembership(site: Site): Membership | undefined {
  const file = membershipFile(site);
  try {
    return JSON.parse(readIfPresent(file)?.toString() ?? "null") ?? undefined;
  } catch (cause) {
    if (!(cause instanceof SyntaxError)) throw cause;
    const remedy = "Run `kedge hub leave`, then `kedge hub join` again.";
    throw new KedgeError("INVALID_SETTINGS", `${file} is not valid JSON.`, remedy, { cause });
  }
}

export const readSyncNote = (site: Site): SyncNote | undefined => readObject(noteFile(site));

export const readHubToken = (site: Site): string => readIfPresent(tokenFile(site))?.toString() ?? "";

export function writeMembership(site: Site, membership: Membership, token?: string): void {
  for (const folder of [site.keys, spoolFolder(site)]) mkdirSync(folder, PRIVATE_FOLDER);
  if (token !== undefined) replaceFile(tokenFile(site), token);
  replaceFile(membershipFile(site), JSON.stringify(membership));
}

export function writeSyncNote(site: Site, note: SyncNote): void {
  replaceFile(noteFile(site), JSON.stringify(note), { temp: `${noteFile(site)}.tmp` });
}

export const clearSyncNote = (site: Site): void => rmSync(noteFile(site), { force: true });

export function removeMembership(site: Site): void {
  for (const path of [membershipFile(site), tokenFile(site), noteFile(site), spoolFolder(site), resyncFile(site)]) {
    rmSync(path, { recursive: true, force: true });
  }
}
