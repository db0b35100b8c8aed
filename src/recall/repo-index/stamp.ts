// The small JSON file beside the repository index that says what it was built from, and so whether it is current.
import { existsSync } from "node:fs";
import type { CanonFile } from "../../code/canon/loading.ts";
import { integrationTips, refFiles, refTables } from "../../code/map/refs.ts";
import { unlessSystemError } from "../../model/errors.ts";
import type { Settings } from "../../model/settings.ts";
import { plural } from "../../model/text.ts";
import { replaceFile } from "../../platform/durable.ts";
import { sha256Hex } from "../../platform/hash.ts";
import { readObject } from "../../platform/json-object.ts";
import type { Project } from "../../store/home/index.ts";
import { cacheFile, isCacheLinked } from "../../store/index.ts";

/** Raise this when the same commit would give another index. */
const VERSION = 6;

/** What the index was made from. Hooks read this instead of opening the database. */
export interface Stamp {
  recipe: string;
  mark: string;
  head: { branch: string; commit: string; committed_at: string } | null;
  canon: CanonFile[];
  /** The vocabulary of canon, which spares a hook the database for most memories. */
  words: string;
  /** Why there is no map, or what was left out. */
  notes: string[];
  /** How many directories the map has, and how many of them are still to be built. */
  directories: number;
  pending: number;
  /** How many files the last refresh had no time to add to the word index. */
  unindexed: number;
  /** When a refresh last got through all of its steps; 0 if the last one did not. */
  finished_ms: number;
  /** The model, by when it was installed, that has been run over the memories of that many rows. */
  embedded?: { installed_ms: number; rows: number } | undefined;
}

export const repoIndexFile = (root: string): string => cacheFile(root, "digest.sqlite");
const stampFile = (root: string): string => cacheFile(root, "digest.json");

/** How an index is built. One from another recipe is not used: it may hold what the owner has since called a secret. */
export const recipeOf = ({ redact }: Settings): string =>
  `${VERSION}${redact.length > 0 ? `-${sha256Hex(JSON.stringify(redact))}` : ""}`;

/** Changes whenever the integration branch's head may have. */
export function markOf({ git }: Project, { integration_branch: configured }: Settings): string {
  const refs = git && (refTables(git.commonDir) ?? integrationTips(refFiles(git.commonDir), configured));
  return sha256Hex(JSON.stringify([configured, refs]));
}

export function readStamp(root: string, settings: Settings): Stamp | undefined {
  if (!existsSync(repoIndexFile(root)) || isCacheLinked(root)) return undefined;
  const stamp = unlessSystemError(() => readObject<Stamp>(stampFile(root)));
  return stamp?.recipe === recipeOf(settings) && Array.isArray(stamp.canon) ? stamp : undefined;
}

export function writeStamp(root: string, stamp: Stamp): void {
  replaceFile(stampFile(root), JSON.stringify(stamp), { temp: `${stampFile(root)}.tmp` });
}

export const isCurrent = (stamp: Stamp | undefined, mark: string): stamp is Stamp =>
  stamp?.mark === mark && stamp.pending === 0;

/** How far an unfinished map is. */
export function mapProgress({ directories, pending }: Stamp): string[] {
  const share = Math.floor((100 * (directories - pending)) / directories);
  const left = `${plural(pending, "directory is", "directories are")} still to be built`;
  return pending > 0 ? [`The code map is ${share}% done: ${left}.`] : [];
}

export const indexProgress = ({ unindexed }: Stamp): string[] =>
  unindexed ? [`The word index still lacks ${plural(unindexed, "file")}, so saving a memory may be slow.`] : [];
