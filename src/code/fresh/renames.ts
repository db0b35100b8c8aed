import { git, gitList } from "../git/git.ts";
import type { ListedTree } from "../tree/tree.ts";

const MOST_STEPS = 5;

/** Follows a file through the commits that renamed it, by git's own judgement. */
export class Renames {
  readonly #tree: ListedTree;
  /** What became of each file that a commit took away: its new path, or null. */
  readonly #fates = new Map<string, string | null>();
  readonly #asked = new Set<string>();

  constructor(tree: ListedTree) {
    this.#tree = tree;
  }

  /**
   * Where a missing file is now. Null if a commit deleted it, and undefined if git does not know.
   * The paths that it had on the way are added to `trail`.
   */
  follow(old: string, trail: string[]): string | null | undefined {
    let path: string | null | undefined = old;
    for (let step = 0; path && step < MOST_STEPS; step++) {
      if (!this.#fates.has(path) && !this.#asked.has(path)) this.#readLastChange(path);
      path = this.#fates.get(path);
      if (path) trail.push(path);
      if (path && this.#tree.read(path).kind !== "absent") return path;
    }
    return path === null ? null : undefined;
  }

  #readLastChange(path: string): void {
    const { top, commit } = this.#tree;
    this.#asked.add(path);
    const last = commit && git(top, ["rev-list", "-1", commit, "--", path])?.trim();
    if (!last || this.#asked.has(last)) return;
    this.#asked.add(last);
    const fields =
      gitList(top, ["diff-tree", "-r", "-z", "-M", "--name-status", "--diff-filter=DR", `${last}^`, last]) ?? [];
    for (let at = 0; at < fields.length; at += fields[at] === "D" ? 2 : 3) {
      const from = fields[at + 1] ?? "";
      if (from === path || !this.#fates.has(from))
        this.#fates.set(from, fields[at] === "D" ? null : (fields[at + 2] ?? null));
    }
  }
}
