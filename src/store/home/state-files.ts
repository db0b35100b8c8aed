// Every file in a store's state folder, and the one way to name, read and write them.

import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { PRIVATE_FOLDER, readIfPresent, replaceFile } from "../../platform/durable.ts";
import { readObject } from "../../platform/json-object.ts";
import { removeTree } from "../../platform/os/held-files.ts";
import type { StorePaths } from "./store-paths.ts";

/** `erased`: it may hold a memory's text or traces of it, so one of the `PLACES` of a purge must clear it. */
type OnPurge = "erased" | "holds no text";

/** How a purge treats each file. A database's side files, a log's predecessor and a `.tmp` go with their file. */
export const STATE_FILES = {
  /** Sessions, what they were shown, usage, and captured findings that wait for the store. */
  "state.sqlite": "erased",
  /** The optional distiller's calls, and the episodes that it has done. */
  "distiller.sqlite": "erased",
  /** What this store and its hub last agreed about each memory. */
  "sync.sqlite": "erased",
  "kedge.log": "erased",
  /** An archive that is being restored. */
  unpacked: "erased",
  /** The personal store's archive, out of one that is being restored. A purge in that store erases it. */
  "personal.zip": "erased",

  /** The project's settings. */
  "settings.json": "holds no text",
  /** For each session, the positions in its log at which Kedge was off. */
  off: "holds no text",
  /** Why `doctor` has frozen the store. */
  "verdict.json": "holds no text",
  /** Whether there is any guard or scoped rule, and the state of the ledgers for which that holds. */
  checks: "holds no text",
  /** A hash of all that the last clean check read. */
  "clean-stamp": "holds no text",
  /** How far a ledger with no witness has been verified. */
  "watermark.json": "holds no text",
  /** The last refresh that a hook started. */
  "refresh-launch.json": "holds no text",
  /** Where the store was adopted from. */
  "adoption.json": "holds no text",

  /** The ids whose erasure is not known to be complete. */
  erasing: "holds no text",
  /** The ids that were purged. It is outside the store, so that an older archive cannot undo a purge. */
  purged: "holds no text",
  /** The purged ids that another member purged. An older archive loses these alone, as the store did. */
  "purged-by-team": "holds no text",
  /** The ids that have left in an export. */
  "exported-ids.txt": "holds no text",
  /** The ids that no hub gets until the owner says so. */
  "held-back": "holds no text",

  /** The hub's address and pinned key. */
  "hub.json": "holds no text",
  /** How the last sync went. */
  "sync.json": "holds no text",
  /** While this exists, what the store last agreed with the hub says nothing about its ledger. */
  resync: "holds no text",
  /** The commit for which this machine last worked for the team. */
  "shared-work.mark": "holds no text",
  /** Usage that waits for the hub, as ids and hashes. */
  spool: "holds no text",
  /** Marks the temporary store of `kedge run`. */
  runner: "holds no text",

  // Locks, which the kernel frees when their holder dies.
  "lock.sqlite": "holds no text",
  "settings.lock": "holds no text",
  "refresh.lock": "holds no text",
  "commits.lock": "holds no text",
  "distiller.lock": "holds no text",
  "sync.lock": "holds no text",
  "restore.lock": "holds no text",
  "watcher.lock": "holds no text",
  "page-server.lock": "holds no text",
} as const satisfies Record<string, OnPurge>;

export type StateFile = keyof typeof STATE_FILES;

type Folder = Pick<StorePaths, "state">;

interface WriteOptions {
  /** No other process can be writing the file, so a temporary file that a crash left is used again. */
  isLocked?: boolean;
}

export const statePath = ({ state }: Folder, file: StateFile): string => join(state, file);

function write(folder: Folder, file: StateFile, text: string, { isLocked }: WriteOptions = {}): void {
  const path = statePath(folder, file);
  mkdirSync(folder.state, PRIVATE_FOLDER);
  replaceFile(path, text, isLocked ? { temp: `${path}.tmp` } : {});
}

/** Undefined if the file is missing, or is no JSON object. */
export const readState = <Shape>(folder: Folder, file: StateFile): Shape | undefined =>
  readObject(statePath(folder, file));

export const writeState = (folder: Folder, file: StateFile, value: object, options?: WriteOptions): void =>
  write(folder, file, JSON.stringify(value), options);

/** The ids in a file that has one on each line. */
export const readStateIds = (folder: Folder, file: StateFile): Set<string> =>
  new Set(readIfPresent(statePath(folder, file))?.toString().match(/\S+/g));

export const writeStateIds = (folder: Folder, file: StateFile, ids: Set<string>, options?: WriteOptions): void =>
  write(folder, file, [...ids].join("\n"), options);

/** Adds to a file of ids, and writes nothing if all are there. */
export function addStateIds(folder: Folder, file: StateFile, ids: Iterable<string>, options?: WriteOptions): void {
  const before = readStateIds(folder, file);
  const all = new Set([...before, ...ids]);
  if (all.size > before.size) writeStateIds(folder, file, all, options);
}

export const removeState = (folder: Folder, file: StateFile): void => removeTree(statePath(folder, file));
