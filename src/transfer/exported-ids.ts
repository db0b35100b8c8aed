// The ids that have left in an export. Only this list tells that a memory which is now private or purged was in one.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { readIfPresent, replaceFile } from "../ledger/durable.ts";
import { isReadOnlyFailure } from "../model/errors.ts";
import { PRIVATE_FOLDER } from "../store/home.ts";
import type { Site } from "../store/site.ts";

const listFile = (site: Site): string => join(site.state, "exported-ids.txt");

export const exportedIds = (site: Site): Set<string> => new Set(readIfPresent(listFile(site))?.toString().split("\n"));

export function noteExported(site: Site, ids: Iterable<string>): void {
  const before = exportedIds(site);
  const all = new Set([...before, ...ids]);
  if (all.size === before.size) return;
  try {
    mkdirSync(site.state, PRIVATE_FOLDER);
    replaceFile(listFile(site), [...all].join("\n"));
  } catch (error) {
    // An export is how memories are got out of a home that cannot be written.
    if (!isReadOnlyFailure(error)) throw error;
  }
}
