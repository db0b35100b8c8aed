// A store that lasts for one `kedge run`, and the record by which a later run clears it away if this one is killed.
import { mkdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { readIfPresent, replaceFile } from "../ledger/durable.ts";
import { randomHex } from "../ledger/hash.ts";
import { isReadOnlyFailure } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import { ensureStore } from "../store/create.ts";
import { PRIVATE_FOLDER, storesFolder } from "../store/home.ts";
import { takeFileLock } from "../store/lock.ts";
import { pointerFile } from "../store/project.ts";
import { type Site, siteOf } from "../store/site.ts";
import { filesIn } from "../sync/ship.ts";
import type { Surroundings } from "./locate.ts";

interface RunRecord {
  /** The folder for what outlasts the store. */
  leftovers: string;
  /** The project's pointer, if it had none of its own. */
  pointer?: string | undefined;
}

export interface Throwaway {
  site: Site;
  leftovers: string;
  remove(): void;
}

export const runnersFolder = (home: string): string => join(home, "runners");
const runsFolder = (home: string): string => join(runnersFolder(home), "runs");

/** A run holds its lock for as long as its process lives. */
async function hold(home: string, id: string, record: RunRecord): Promise<Throwaway> {
  const [recordFile, lockFile] = [join(runsFolder(home), `${id}.json`), join(runsFolder(home), `${id}.lock`)];
  const unlock = await takeFileLock(lockFile, 0);
  replaceFile(recordFile, JSON.stringify(record));
  const site = siteOf(home, join(storesFolder(home), id));
  const remove = (): void => {
    if (record.pointer && readIfPresent(record.pointer)?.includes(id)) rmSync(record.pointer);
    // A hook that the command left running may still be adding a file.
    for (const path of [site.root, site.state, site.keys, site.witness, recordFile])
      rmSync(path, { recursive: true, force: true, maxRetries: 3 });
    unlock();
    rmSync(lockFile, { force: true });
  };
  return { site, leftovers: record.leftovers, remove };
}

/** In a checkout that cannot be written, the variables must do. */
function point(file: string, store: string): void {
  try {
    replaceFile(file, `${JSON.stringify({ store, enabled: true })}\n`);
  } catch (error) {
    if (!isReadOnlyFailure(error)) throw error;
  }
}

export async function createThrowaway({ home, project }: Surroundings, leftovers: string): Promise<Throwaway> {
  mkdirSync(runsFolder(home), PRIVATE_FOLDER);
  const id = randomHex(8);
  // Some clients give their MCP servers none of our variables.
  const pointer = project.git && !project.pointer ? pointerFile(project.git.commonDir) : undefined;
  const throwaway = await hold(home, id, { leftovers, pointer });
  try {
    await ensureStore(throwaway.site, LIMITS.lockWaitMs);
    if (pointer) point(pointer, id);
    return throwaway;
  } catch (error) {
    throwaway.remove();
    throw error;
  }
}

/** The stores of runs that were killed. */
export async function* orphans(home: string): AsyncIterable<Throwaway> {
  for (const file of filesIn(runsFolder(home)).filter((path) => path.endsWith(".json"))) {
    const record = readIfPresent(file);
    const orphan = record && (await hold(home, basename(file, ".json"), JSON.parse(record.toString())).catch(() => {}));
    if (orphan) yield orphan;
  }
}
