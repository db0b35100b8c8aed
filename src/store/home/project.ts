// Finds the project that a folder is in, and the id of its store.
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { KedgeError } from "../../model/errors.ts";
import { STORE_ID } from "./home.ts";

/** Ties a project to its store. It holds an id and never a path, so it is safe to mount elsewhere. */
export interface Pointer {
  store: string;
  enabled: boolean;
  /** The times at which the project was switched off, in milliseconds. */
  off?: Range[];
}

/** A span from `from` up to `to`, which is null while the span lasts. */
export type Range = [from: number, to: number | null];

export interface Project {
  /** The top of the work tree, or the registered folder where there is no git. */
  top: string;
  /** This work tree's own git directory, and the one that all its work trees share. */
  git?: { dir: string; commonDir: string };
  pointer?: Pointer | undefined;
}

/** What `init` has seen on this machine. */
export interface Registry {
  /** Folders without git, by real path. */
  folders: Record<string, Pointer>;
  /** The git directories that hold a pointer. */
  repositories: string[];
  /** Store ids by a hash of the remote's address, which may hold a password. */
  remotes: Record<string, string>;
}

export const pointerFile = (commonDir: string): string => join(commonDir, "kedge.json");
export const registryFile = (home: string): string => join(home, "projects.json");

function readJson(file: string, remedy: string): Record<string, unknown> | undefined {
  if (!existsSync(file)) return undefined;
  const text = readFileSync(file, "utf8");
  try {
    return { ...JSON.parse(text) };
  } catch (cause) {
    throw new KedgeError("STORE_DAMAGED", `${file} is not valid JSON.`, remedy, { cause });
  }
}

export function readRegistry(home: string): Registry {
  const saved = readJson(registryFile(home), "Correct it, or delete it and run `kedge init` in each project.");
  return { folders: {}, repositories: [], remotes: {}, ...saved };
}

export function readPointer(commonDir: string): Pointer | undefined {
  const file = pointerFile(commonDir);
  const remedy =
    'Write {"store": "ID"} there, with a folder name from Kedge\'s stores, or delete it and run `kedge init`.';
  const saved = readJson(file, remedy);
  if (!saved) return undefined;
  if (typeof saved.store !== "string" || !STORE_ID.test(saved.store)) {
    throw new KedgeError("STORE_DAMAGED", `${file} names no store.`, remedy);
  }
  return { store: saved.store, enabled: saved.enabled !== false, ...(Array.isArray(saved.off) && { off: saved.off }) };
}

export function gitDirectories(top: string): Project["git"] {
  const dotGit = join(top, ".git");
  const entry = statSync(dotGit, { throwIfNoEntry: false });
  if (!entry) return undefined;
  const dir = entry.isFile() ? resolve(top, readFileSync(dotGit, "utf8").replace("gitdir:", "").trim()) : dotGit;
  if (!existsSync(join(dir, "HEAD"))) return undefined;
  const link = join(dir, "commondir");
  return { dir, commonDir: existsSync(link) ? resolve(dir, readFileSync(link, "utf8").trim()) : dir };
}

const realFolder = (path: string): string => (existsSync(path) ? realpathSync.native(path) : resolve(path));

/**
 * The project that holds `cwd`. A submodule with no pointer of its own belongs to the repository around it. The user's
 * home holds unrelated folders, so neither it nor a repository above it is the project of any of them. This runs before
 * every hook, in every repository, so it starts no process and loads nothing slow.
 */
export function findProject(cwd: string, home: string, userHome: string): Project {
  const start = realFolder(cwd);
  const ceiling = realFolder(userHome);
  const visited: string[] = [];
  let repository: Project | undefined;
  for (let top = start; !repository && !visited.includes(top) && !visited.includes(ceiling); top = dirname(top)) {
    if (top === ceiling && top !== start) break;
    visited.push(top);
    const git = gitDirectories(top);
    if (!git) continue;
    const pointer = readPointer(git.commonDir);
    if (pointer) return { top, git, pointer };
    if (!/[\\/]\.git[\\/](.{1,1000}[\\/])?modules[\\/]/.test(git.commonDir)) repository = { top, git };
  }
  // A folder that was registered before its `git init` keeps its store.
  const { folders } = readRegistry(home);
  const registered = visited.find((top) => Object.hasOwn(folders, top));
  if (registered) return { top: registered, ...repository, pointer: folders[registered] };
  return repository ?? { top: start };
}
