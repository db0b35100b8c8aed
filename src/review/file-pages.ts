// Cuts a store's files into pages, in the order of their paths.

import { type Dirent, readdirSync } from "node:fs";
import { systemCode } from "../model/errors.ts";
import { isSystemFile } from "../model/other-programs-files.ts";
import { ifPresent } from "../platform/durable.ts";
import type { StoreEngine } from "../store/index.ts";
import { type KnownFile, obstacleTo } from "../store/maintenance.ts";

export const MEMORIES = "memories";
/** Sorts after any character of a path. */
const LAST = "\uffff";
const LINKED_FOLDER = "It is a link, so new files behind it are not seen. Put what it leads to in its place.";

/** What a scan could not judge or move, and why. */
export interface UnavailableFile {
  path: string;
  reason: string;
}

export interface Page {
  /** Each path, with what the ledger says of it. */
  files: [string, KnownFile | undefined][];
  unavailable: UnavailableFile[];
  /** The last path of a page that has another after it. */
  last: string | undefined;
}

interface Range {
  /** Only paths that start with this. */
  within: string;
  after: string;
  limit: number;
}

export const isMemoryName = (name: string): boolean => /\.md$/i.test(name) && !isSystemFile(name);

function entriesOf(root: string, folder: string, unavailable: UnavailableFile[]): Dirent[] {
  try {
    return ifPresent(() => readdirSync(`${root}/${folder}`, { withFileTypes: true })) ?? [];
  } catch (error) {
    if (!systemCode(error)) throw error;
    unavailable.push({ path: folder, reason: `It cannot be listed (${systemCode(error)}). Check its permissions.` });
    return [];
  }
}

/** The memory files on disk from `after` to `until`. Only folders that can hold one are read. */
function memoryFilesIn(
  root: string,
  within: string,
  after: string,
  until: string,
  unavailable: UnavailableFile[],
): string[] {
  const paths: string[] = [];
  const isInRange = (path: string): boolean => path > after && path <= until && path.startsWith(within);
  const visit = (folder: string): void => {
    const prefix = `${folder}/`;
    const isRelated = prefix.startsWith(within) || within.startsWith(prefix);
    if (!isRelated || prefix > until || prefix + LAST <= after) return;
    for (const entry of entriesOf(root, folder, unavailable)) {
      const path = prefix + entry.name;
      if (isMemoryName(entry.name)) {
        if (isInRange(path)) paths.push(path);
      } else if (isSystemFile(entry.name)) continue;
      else if (entry.isDirectory()) visit(path);
      else if (entry.isSymbolicLink() && isInRange(path)) unavailable.push({ path, reason: LINKED_FOLDER });
    }
  };
  if (!obstacleTo(root, MEMORIES)) visit(MEMORIES);
  else if (isInRange(MEMORIES)) unavailable.push({ path: MEMORIES, reason: LINKED_FOLDER });
  return paths;
}

/** By default, every file. */
export function readPage({ storePaths, catalog }: StoreEngine, range: Partial<Range> = {}): Page {
  const { within = "", after = "", limit = Infinity } = range;
  const recorded = catalog.files.range({ after, from: within, to: within + LAST }, Math.min(limit + 1, 2 ** 31));
  const until = recorded[limit]?.path ?? LAST;
  const unavailable: UnavailableFile[] = [];
  const all = new Map<string, KnownFile | undefined>(recorded.map((entry) => [entry.path, entry]));
  const unrecorded = memoryFilesIn(storePaths.root, within, after, until, unavailable).filter((path) => !all.has(path));
  for (const path of unrecorded) {
    if (path.includes("\ufffd")) unavailable.push({ path, reason: "Its name is not UTF-8. Rename it." });
    else all.set(path, undefined);
  }
  const files = (unrecorded.length > 0 ? [...all].sort(([a], [b]) => (a < b ? -1 : 1)) : [...all]).slice(0, limit);
  const last = all.size > limit ? files.at(-1)?.[0] : undefined;
  return { files, unavailable: unavailable.filter(({ path }) => last === undefined || path <= last), last };
}
