// Finds the project that a folder is in, and the id of its store.
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { type Pointer, readJson, readPointer } from "./pointer.ts";

export interface Project {
  /** The top of the work tree, or the registered folder where there is no git. */
  top: string;
  /** This work tree's own git directory, and the one that all its work trees share. */
  git?: { dir: string; commonDir: string };
  pointer?: Pointer | undefined;
  /** For a further workspace of a jj repository: the first one, which holds the pointer. */
  main?: Project;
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

export const registryFile = (home: string): string => join(home, "projects.json");

export function readRegistry(home: string): Registry {
  const saved = readJson(registryFile(home), "Correct it, or delete it and run `kedge init` in each project.");
  return { folders: {}, repositories: [], remotes: {}, ...saved };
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

/** A workspace that `jj workspace add` made has no `.git`. Its `.jj/repo` is a file that names the first one's. */
function asJjWorkspace(top: string, home: string, userHome: string): Project | undefined {
  const link = join(top, ".jj", "repo");
  if (!existsSync(link) || !statSync(link).isFile()) return undefined;
  // A workspace that was set up as a plain folder keeps its store.
  if (Object.hasOwn(readRegistry(home).folders, top)) return undefined;
  const repo = resolve(top, ".jj", readFileSync(link, "utf8").trim());
  if (basename(dirname(repo)) !== ".jj" || !existsSync(join(repo, "store"))) return undefined;
  const mainTop = realFolder(join(repo, "..", ".."));
  // Git can carry such a file, and a clone must not lead a session to another project's memories.
  const around = findProject(dirname(top), home, userHome, false);
  if (around.git && around.top !== mainTop) return undefined;
  const main = findProject(mainTop, home, userHome, false);
  return { top, main, pointer: main.pointer };
}

/**
 * The project that holds `cwd`. A submodule with no pointer of its own belongs to the repository around it. The user's
 * home holds unrelated folders, so neither it nor a repository above it is the project of any of them. This runs before
 * every hook, in every repository, so it starts no process and loads nothing slow.
 */
export function findProject(cwd: string, home: string, userHome: string, followsJj = true): Project {
  const start = realFolder(cwd);
  const ceiling = realFolder(userHome);
  const visited: string[] = [];
  let repository: Project | undefined;
  for (let top = start; !repository && !visited.includes(top) && !visited.includes(ceiling); top = dirname(top)) {
    if (top === ceiling && top !== start) break;
    visited.push(top);
    const git = gitDirectories(top);
    const workspace = followsJj && !git && asJjWorkspace(top, home, userHome);
    if (workspace) return workspace;
    if (!git) continue;
    const pointer = readPointer(git.commonDir, home);
    if (pointer) return { top, git, pointer };
    if (!/[\\/]\.git[\\/](.{1,1000}[\\/])?modules[\\/]/.test(git.commonDir)) repository = { top, git };
  }
  // A folder that was registered before its `git init` keeps its store.
  const { folders } = readRegistry(home);
  const registered = visited.find((top) => Object.hasOwn(folders, top));
  if (registered) return { top: registered, ...repository, pointer: folders[registered] };
  return repository ?? { top: start };
}
