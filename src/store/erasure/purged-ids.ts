// The lists of ids by which a purge outlasts a kill, or the restoring of an older archive.
import { existsSync } from "node:fs";
import { addStateIds, readStateIds, removeState, statePath } from "../home/state-files.ts";
import type { StorePaths } from "../home/store-paths.ts";

const LOCKED = { isLocked: true };

export const isErasing = (storePaths: StorePaths): boolean => existsSync(statePath(storePaths, "erasing"));

export const idsBeingErased = (storePaths: StorePaths): string[] => [...readStateIds(storePaths, "erasing")];

/** Marks these ids as being erased. It is called before the rows of the purge are written. */
export const noteErasure = (storePaths: StorePaths, ids: Iterable<string>): void =>
  addStateIds(storePaths, "erasing", ids, LOCKED);

export const idsPurgedHere = (storePaths: StorePaths): Set<string> => readStateIds(storePaths, "purged");

export const notePurged = (storePaths: StorePaths, ids: string[]): void =>
  addStateIds(storePaths, "purged", ids, LOCKED);

export const idsPurgedByTeam = (storePaths: StorePaths): string[] => [...readStateIds(storePaths, "purged-by-team")];

export const notePurgedByTeam = (storePaths: StorePaths, id: string): void =>
  addStateIds(storePaths, "purged-by-team", [id], LOCKED);

export function closeErasure(storePaths: StorePaths, erased: string[]): void {
  notePurged(storePaths, erased);
  removeState(storePaths, "erasing");
}
