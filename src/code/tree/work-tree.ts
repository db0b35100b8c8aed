import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { systemCode } from "../../model/errors.ts";
import { lazy } from "../../model/lazy.ts";
import { LIMITS } from "../../model/limits.ts";
import { readIfPresent } from "../../platform/durable.ts";
import { differsOnlyInCase, gitPath } from "../../platform/os/paths.ts";
import { gitDirectories } from "../../store/home/index.ts";
import { codeFile, foldersOf, type PathState, type Tree } from "./tree.ts";

/** `file`, which is absolute, as a path in the tree at `top`; undefined if it is outside, or is git's own. */
export function pathWithin(top: string, file: string): string | undefined {
  const path = gitPath(top, file);
  const parts = path.split("/");
  return isAbsolute(path) || parts[0] === ".." || parts.includes(".git") ? undefined : path;
}

/** The files on disk, as they were when each was first read. It starts no process. */
export class WorkTree implements Tree {
  readonly top: string;
  readonly #states = new Map<string, PathState>();
  #stamp: string | undefined;

  constructor(top: string) {
    this.top = top;
  }

  /** Changes when HEAD moves or a file comes or goes at the top, which is as much as can be seen without git. */
  get stamp(): string {
    if (this.#stamp) return this.#stamp;
    const git = gitDirectories(this.top);
    const files = git ? [this.top, join(git.dir, "HEAD"), join(git.dir, "logs", "HEAD")] : [this.top];
    this.#stamp = files.map((file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs).join();
    return this.#stamp;
  }

  read(path: string): PathState {
    const state = this.#states.get(path) ?? this.peek(path);
    this.#states.set(path, state);
    return state;
  }

  /** Reads without keeping, so that a pass over every file does not hold the whole project in memory. */
  peek(path: string): PathState {
    const known = this.#states.get(path);
    if (known) return known;
    try {
      // An anchor may have come from elsewhere, and a path may since have become a link.
      const file = realpathSync.native(join(this.top, path));
      if (pathWithin(this.top, file) === undefined) return { kind: "opaque", why: "leads out of the project" };
      const stats = statSync(file);
      if (stats.isDirectory()) return { kind: "folder" };
      // A file that was renamed only in case is gone, as it is in a checkout on Linux.
      if (differsOnlyInCase(path, file)) return { kind: "absent" };
      if (!stats.isFile()) return { kind: "opaque", why: "is not a plain file" };
      if (stats.size > LIMITS.codeFileBytes) return { kind: "opaque", why: "is too large to check", exists: true };
      return codeFile(readFileSync(file));
    } catch (error) {
      const code = systemCode(error);
      if (!code) throw error;
      if (code !== "ENOENT" && code !== "ENOTDIR") return { kind: "opaque", why: `cannot be read (${code})` };
      return foldersOf(path).some((folder) => this.submodules().get(folder) === false)
        ? { kind: "opaque", why: "is in a submodule that is not checked out" }
        : { kind: "absent" };
    }
  }

  /** The folders of the submodules, by whether each is checked out. */
  protected readonly submodules = lazy((): Map<string, boolean> => {
    const folders =
      readIfPresent(join(this.top, ".gitmodules"))
        ?.toString()
        .match(/(?<=^\s{0,40}path\s{0,40}=\s{0,40})\S.*/gm) ?? [];
    const inside = folders.filter((folder) => pathWithin(this.top, join(this.top, folder)));
    return new Map(inside.map((folder) => [folder, existsSync(join(this.top, folder, ".git"))]));
  });
}
