// The ids that have left in an export. Only this list tells that a memory which is now private or purged was in one.

import { isReadOnlyFailure } from "../model/errors.ts";
import { addStateIds, readStateIds } from "../store/home/state-files.ts";
import type { StorePaths } from "../store/home/store-paths.ts";

export const exportedIds = (storePaths: StorePaths): Set<string> => readStateIds(storePaths, "exported-ids.txt");

export function noteExported(storePaths: StorePaths, ids: Iterable<string>): void {
  try {
    addStateIds(storePaths, "exported-ids.txt", ids);
  } catch (error) {
    // An export is how memories are got out of a home that cannot be written.
    if (!isReadOnlyFailure(error)) throw error;
  }
}
