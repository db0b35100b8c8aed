// Lets `status` skip the full check of a large store while no file has changed since the last check that found nothing.

import { createHash } from "node:crypto";
import { lstatSync } from "node:fs";
import { join } from "node:path";
import { readIfPresent, replaceFile } from "../../platform/durable.ts";
import { statePath } from "../../store/home/index.ts";
import { cacheFile, isUnwritable, type StoreEngine } from "../../store/index.ts";
import { listFiles } from "../../store/maintenance.ts";
import { PROGRAM } from "../package-info.ts";

/** A smaller store is checked in full every time. */
const LEAST_FILES = 500;
/** Some file systems keep times this coarsely, so a second change to a newer file might not show. */
const TIME_STEP_MS = 2000;
/** A stamp expires, because disk corruption changes no file time and some checks depend on the clock. */
const LASTS_MS = 60 * 60 * 1000;

const stampFile = ({ storePaths }: StoreEngine): string => statePath(storePaths, "clean-stamp");

/**
 * A hash of every file's inode, size and ctime, which no program can set back. Undefined for a small store, or one that
 * has only just changed.
 */
export function takeStamp({ storePaths, settings }: StoreEngine): string | undefined {
  const { root, keys, witness, state } = storePaths;
  const paths = [...listFiles(root)];
  if (paths.length < LEAST_FILES) return undefined;
  const now = Date.now();
  const index = cacheFile(root, "search.sqlite");
  // Every open makes the index's side files again, and fills the other caches.
  const stored = paths.filter((path) => !path.startsWith("index/.cache/")).map((path) => `${root}/${path}`);
  const beside = [
    index,
    witness,
    PROGRAM,
    statePath({ state }, "erasing"),
    ...[...listFiles(keys)].map((key) => join(keys, key)),
  ];
  const walSize = lstatSync(`${index}-wal`, { throwIfNoEntry: false })?.size ?? 0;
  const hash = createHash("sha256").update(JSON.stringify([settings, walSize, Math.floor(now / LASTS_MS)]));
  for (const file of [...stored, ...beside]) {
    const stats = lstatSync(file, { throwIfNoEntry: false });
    if (stats && now - stats.ctimeMs < TIME_STEP_MS) return undefined;
    hash.update(`${file}\0${stats?.ino}:${stats?.size}:${stats?.ctimeMs}\0`);
  }
  return hash.digest("hex");
}

export const wasClean = (engine: StoreEngine, stamp: string | undefined): boolean =>
  stamp !== undefined && readIfPresent(stampFile(engine))?.toString() === stamp;

export function noteClean(engine: StoreEngine, stamp: string | undefined): void {
  try {
    if (stamp !== undefined && !engine.isReadOnly) replaceFile(stampFile(engine), stamp);
  } catch (error) {
    if (!isUnwritable(error)) throw error;
  }
}
