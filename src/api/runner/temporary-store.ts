// A store that lasts for one `kedge run`, and the record by which a later run clears it away if this one is killed.

import { mkdirSync } from "node:fs";
import { basename, join } from "node:path";
import { isReadOnlyFailure } from "../../model/errors.ts";
import { PRIVATE_FOLDER, readIfPresent, replaceFile } from "../../platform/durable.ts";
import { takeFileLock } from "../../platform/file-lock.ts";
import { randomHex } from "../../platform/hash.ts";
import { readObject } from "../../platform/json-object.ts";
import { removeFile, removeTree } from "../../platform/os/held-files.ts";
import { pointerFile, type StorePaths, storePathsOf, storesFolder } from "../../store/home/index.ts";
import { ensureStore } from "../../store/maintenance.ts";
import { filesIn } from "../../sync/send-usage.ts";
import type { Environment } from "../locate.ts";

/** Saved as JSON, and read by a later run, which may be of a later version. */
interface RunRecord {
  /** The folder for unsent changes, which outlasts the store. */
  leftovers: string;
  /** The project's pointer, if it had none of its own. */
  pointer?: string | undefined;
}

export interface TemporaryStore {
  storePaths: StorePaths;
  unsentFolder: string;
  remove(): void;
}

export const runnersFolder = (home: string): string => join(home, "runners");
const runsFolder = (home: string): string => join(runnersFolder(home), "runs");

/** A run holds its lock for as long as its process lives. */
async function lockRun(home: string, id: string, record: RunRecord): Promise<TemporaryStore> {
  const [recordFile, lockFile] = [join(runsFolder(home), `${id}.json`), join(runsFolder(home), `${id}.lock`)];
  const unlock = await takeFileLock(lockFile, 0);
  replaceFile(recordFile, JSON.stringify(record));
  const storePaths = storePathsOf(home, join(storesFolder(home), id));
  const remove = (): void => {
    if (record.pointer && readIfPresent(record.pointer)?.includes(id)) removeFile(record.pointer);
    for (const path of [storePaths.root, storePaths.state, storePaths.keys, storePaths.witness, recordFile])
      removeTree(path);
    unlock();
    removeFile(lockFile);
  };
  return { storePaths, unsentFolder: record.leftovers, remove };
}

/** Points the project at the store. In a read-only checkout, the environment variables have to be enough. */
function writePointer(file: string, store: string): void {
  try {
    replaceFile(file, `${JSON.stringify({ store, enabled: true })}\n`);
  } catch (error) {
    if (!isReadOnlyFailure(error)) throw error;
  }
}

export async function createTemporaryStore(
  { home, project }: Environment,
  unsentFolder: string,
): Promise<TemporaryStore> {
  mkdirSync(runsFolder(home), PRIVATE_FOLDER);
  const id = randomHex(8);
  // Some clients give their MCP servers none of our variables.
  const pointer = project.git && !project.pointer ? pointerFile(project.git.commonDir) : undefined;
  const temporary = await lockRun(home, id, { leftovers: unsentFolder, pointer });
  try {
    await ensureStore(temporary.storePaths);
    if (pointer) writePointer(pointer, id);
    return temporary;
  } catch (error) {
    temporary.remove();
    throw error;
  }
}

/** The stores of runs that were killed. */
export async function* orphans(home: string): AsyncIterable<TemporaryStore> {
  for (const file of filesIn(runsFolder(home)).filter((path) => path.endsWith(".json"))) {
    const record = readObject<RunRecord>(file);
    const orphan = record && (await lockRun(home, basename(file, ".json"), record).catch(() => {}));
    if (orphan) yield orphan;
  }
}
