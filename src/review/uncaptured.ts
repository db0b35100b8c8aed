import type { StoreEngine } from "../store/index.ts";
import { isBeingWritten } from "../store/maintenance.ts";
import { compareWithLedger } from "./compare-with-ledger.ts";
import { readPage } from "./file-pages.ts";

/** Few enough to be read every time that an open page asks for its counts. */
const FILES_PER_CALL = 500;

const progress = new WeakMap<StoreEngine, { after: string; paths: string[] }>();

/**
 * The paths that a scan would find changed. Without `rescan`, a call looks at those that it knows of and at the next
 * few files, so a large store is covered in turn.
 */
export function uncapturedPaths(engine: StoreEngine, rescan = false): string[] {
  const known = progress.get(engine) ?? { after: "", paths: [] };
  const { files, last = "" } = readPage(engine, rescan ? {} : { after: known.after, limit: FILES_PER_CALL });
  const entries = new Map([...known.paths.map((path) => [path, engine.catalog.files.at(path)] as const), ...files]);
  const paths = [...entries].flatMap(([path, entry]) => (compareWithLedger(engine, path, entry) ? path : []));
  // Another process's commit changes files before the index, which looks like an outside change.
  if (isBeingWritten(engine)) return known.paths;
  progress.set(engine, { after: last, paths });
  return paths;
}
