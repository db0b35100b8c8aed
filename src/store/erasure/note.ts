import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { readIfPresent, replaceFile } from "../../ledger/durable.ts";
import type { Site } from "../site.ts";

// The ids of the memories whose erasure is not known to be complete. It is on disk before their rows are.

const noteFile = (site: Site): string => join(site.state, "erasing");

export const isErasing = (site: Site): boolean => existsSync(noteFile(site));

export const idsBeingErased = (site: Site): string[] =>
  isErasing(site) ? readFileSync(noteFile(site), "utf8").split("\n") : [];

export function noteErasure(site: Site, ids: Iterable<string>): void {
  const all = new Set([...idsBeingErased(site), ...ids]);
  replaceFile(noteFile(site), [...all].join("\n"), { temp: `${noteFile(site)}.tmp` });
}

/** Outside the store, so that an archive from before a purge cannot undo it even where the store has been lost. */
const purgedFile = (site: Site): string => join(site.state, "purged");

export const idsPurgedHere = (site: Site): Set<string> =>
  new Set(readIfPresent(purgedFile(site))?.toString().split("\n"));

export function notePurged(site: Site, ids: string[]): void {
  if (ids.length === 0) return;
  const all = new Set([...idsPurgedHere(site), ...ids]);
  replaceFile(purgedFile(site), [...all].join("\n"), { temp: `${purgedFile(site)}.tmp` });
}

/** Those of them that another member purged. An older archive loses these alone, as the store did. */
const teamFile = (site: Site): string => join(site.state, "purged-by-team");

export const idsPurgedByTeam = (site: Site): string[] => readIfPresent(teamFile(site))?.toString().split("\n") ?? [];

export function notePurgedByTeam(site: Site, id: string): void {
  replaceFile(teamFile(site), [...idsPurgedByTeam(site), id].join("\n"), { temp: `${teamFile(site)}.tmp` });
}

export function closeErasure(site: Site, erased: string[]): void {
  notePurged(site, erased);
  rmSync(noteFile(site));
}
