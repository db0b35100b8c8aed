// The ids that have left in an export. Only this list tells that a memory which is now private or purged was in one.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { isReadOnlyFailure } from "../model/errors.ts";
import { readIfPresent, replaceFile } from "../platform/durable.ts";
import { PRIVATE_FOLDER } from "../store/home/home.ts";
import type { StorePaths } from "../store/home/store-paths.ts";

const listFile = (storePaths: StorePaths): string => join(storePaths.state, "exported-ids.txt");

export const exportedIds = (storePaths: StorePaths): Set<string> =>
  new Set(readIfPresent(listFile(storePaths))?.toString().split("\n"));

export function noteExported(storePaths: StorePaths, ids: Iterable<string>): void {
  const before = exportedIds(storePaths);
  const all = new Set([...before, ...ids]);
  if (all.size === before.size) return;
  try {
    mkdirSync(storePaths.state, PRIVATE_FOLDER);
    replaceFile(listFile(storePaths), [...all].join("\n"));
  } catch (error) {
    // An export is how memories are got out of a home that cannot be written.
    if (!isReadOnlyFailure(error)) throw error;
  }
}
