import { existsSync, readdirSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { sha256Hex } from "../../platform/hash.ts";
import { personalRoot, STORE_ID, storesFolder } from "./home.ts";

/** A store's root, and the places outside it that belong to it. */
export interface StorePaths {
  home: string;
  root: string;
  /** Work in progress, logs and the lock: writable even while the store is not. */
  state: string;
  witness: string;
  keys: string;
}

/** Resolves links as far as the path exists. */
export function realPath(path: string): string {
  const full = resolve(path);
  if (existsSync(full)) return realpathSync.native(full);
  // On Windows, even the root may be missing.
  return dirname(full) === full ? full : join(realPath(dirname(full)), basename(full));
}

const PERSONAL = "personal";

/** Whether it is the store of the owner's rules for every project, by whatever path it was named. */
export const isPersonal = ({ state = "" }: Partial<StorePaths>): boolean => basename(state) === PERSONAL;

/** Points a remedy's commands on a whole store at the personal one. */
export const forPersonalStore = (remedy: string): string =>
  remedy.replace(/`kedge (?:verify|doctor|review|accept)\b(?! --personal)/g, "$& --personal");

/** A store outside our home is known by its real path, so that a copy never shares the original's witness. */
function nameOf(home: string, root: string): string {
  const id = basename(root);
  if (STORE_ID.test(id) && realPath(join(storesFolder(home), id)) === root) return id;
  return realPath(personalRoot(home)) === root ? PERSONAL : `path-${sha256Hex(root).slice(0, 24)}`;
}

export function storePathsOf(home: string, path: string): StorePaths {
  const root = realPath(path);
  return pathsNamed(home, root, nameOf(home, root));
}

/** It is there once the personal store has been made, and stays if that is lost. */
export const personalWitness = (home: string): string => pathsNamed(home, "", PERSONAL).witness;

/** Every store that has a state database or a log in this home. For one that is kept elsewhere, `root` does not exist. */
export function storesWithState(home: string): StorePaths[] {
  const folders = readdirSync(join(home, "state"), { withFileTypes: true }).filter((entry) => !entry.isFile());
  return folders.map(({ name }) => pathsNamed(home, join(storesFolder(home), name), name));
}

function pathsNamed(home: string, root: string, name: string): StorePaths {
  return {
    home,
    root,
    state: join(home, "state", name),
    witness: join(home, "witness", `${name}.json`),
    keys: join(home, "keys", name),
  };
}
