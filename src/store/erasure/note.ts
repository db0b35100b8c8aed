import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { readIfPresent, replaceFile } from "../../platform/durable.ts";
import type { StorePaths } from "../home/store-paths.ts";

// The ids of the memories whose erasure is not known to be complete. It is on disk before their rows are.

const noteFile = (storePaths: StorePaths): string => join(storePaths.state, "erasing");

export const isErasing = (storePaths: StorePaths): boolean => existsSync(noteFile(storePaths));

export const idsBeingErased = (storePaths: StorePaths): string[] =>
  isErasing(storePaths) ? readFileSync(noteFile(storePaths), "utf8").split("\n") : [];

export function noteErasure(storePaths: StorePaths, ids: Iterable<string>): void {
  const all = new Set([...idsBeingErased(storePaths), ...ids]);
  replaceFile(noteFile(storePaths), [...all].join("\n"), { temp: `${noteFile(storePaths)}.tmp` });
}

/** Outside the store, so that an archive from before a purge cannot undo it even where the store has been lost. */
const purgedFile = (storePaths: StorePaths): string => join(storePaths.state, "purged");

export const idsPurgedHere = (storePaths: StorePaths): Set<string> =>
  new Set(readIfPresent(purgedFile(storePaths))?.toString().split("\n"));

export function notePurged(storePaths: StorePaths, ids: string[]): void {
  if (ids.length === 0) return;
  const all = new Set([...idsPurgedHere(storePaths), ...ids]);
  replaceFile(purgedFile(storePaths), [...all].join("\n"), { temp: `${purgedFile(storePaths)}.tmp` });
}

/** Those of them that another member purged. An older archive loses these alone, as the store did. */
const teamFile = (storePaths: StorePaths): string => join(storePaths.state, "purged-by-team");

export const idsPurgedByTeam = (storePaths: StorePaths): string[] =>
  readIfPresent(teamFile(storePaths))?.toString().split("\n") ?? [];

export function notePurgedByTeam(storePaths: StorePaths, id: string): void {
  replaceFile(teamFile(storePaths), [...idsPurgedByTeam(storePaths), id].join("\n"), {
    temp: `${teamFile(storePaths)}.tmp`,
  });
}

export function closeErasure(storePaths: StorePaths, erased: string[]): void {
  notePurged(storePaths, erased);
  rmSync(noteFile(storePaths));
}
