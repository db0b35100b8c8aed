import type { Storage } from "../store/storage.ts";
import { isBeingWritten } from "../store/vouch.ts";
import { examine } from "./examine.ts";
import { readPage } from "./page.ts";

/** Few enough to be read every time that an open page asks for its counts. */
const FILES_PER_CALL = 500;

const progress = new WeakMap<Storage, { after: string; paths: string[] }>();

/**
 * The paths that a scan would find changed. Without `rescan`, a call looks at those that it knows of and at the next
 * few files, so a large store is covered in turn.
 */
export function uncapturedPaths(storage: Storage, rescan = false): string[] {
  const known = progress.get(storage) ?? { after: "", paths: [] };
  const range = rescan ? { after: "", limit: 2 ** 31 } : { after: known.after, limit: FILES_PER_CALL };
  const { files, last = "" } = readPage(storage, { within: "", ...range });
  const entries = new Map([...known.paths.map((path) => [path, storage.catalog.file(path)] as const), ...files]);
  const paths = [...entries].flatMap(([path, entry]) => (examine(storage, path, entry) ? path : []));
  // Another process's commit changes files before the index, which looks like an outside change.
  if (isBeingWritten(storage)) return known.paths;
  progress.set(storage, { after: last, paths });
  return paths;
}
