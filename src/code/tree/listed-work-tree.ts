// A work tree that can also list and search its files, with git or by walking the disk.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { KedgeError } from "../../model/errors.ts";
import { lazy } from "../../model/lazy.ts";
import { memoize } from "../../model/memoize.ts";
import { gitDirectories } from "../../store/home/index.ts";
import { checkDeadline } from "../deadline.ts";
import { gitGrep, gitList, gitRefusal, resolveCommit, withGitDeadline } from "../git/git.ts";
import { type Change, gitStatus, gitUnwatched } from "../git/status.ts";
import { anyWordOf } from "../git/words.ts";
import { headMark } from "../map/refs.ts";
import { diffFrom, isSha } from "./changes.ts";
import type { Changes, ListedTree, PathState } from "./tree.ts";
import { isListed, walk } from "./walk.ts";
import { WorkTree } from "./work-tree.ts";

const MOST_WALKED = 20_000;
/** Up to these sizes, a look at the disk takes less time than starting git. */
const SMALL = { walked: 500, read: 50 };

interface Listing {
  all: string[];
  sparse: Set<string>;
  isFromGit: boolean;
}

/** Each file of the repository in `folder`, after a letter for its state. "R" is one that was deleted but not staged. */
function listFiles(top: string, folder: string): string[] | undefined {
  const options = ["-z", "-t", "--cached", "--deleted", "--others", "--exclude-standard"];
  return gitList(join(top, folder), ["ls-files", ...options])?.map((line) => line.slice(0, 2) + folder + line.slice(2));
}

function listingOf(lines: string[]): Omit<Listing, "isFromGit"> {
  const tagged = lines.filter((line) => isListed(line.slice(2)));
  const paths = (tag = ""): string[] => tagged.filter((line) => line.startsWith(tag)).map((line) => line.slice(2));
  const deleted = new Set(paths("R"));
  return { all: [...new Set(paths())].filter((path) => !deleted.has(path)), sparse: new Set(paths("S")) };
}

export class ListedWorkTree extends WorkTree implements ListedTree {
  readonly hasGit: boolean;
  /** Reading, listing and searching throw `OutOfTime` after this. */
  deadline = Infinity;
  readonly #holders = new Map<string, string[]>();
  #listing: Listing | undefined;
  #status: { changes: Map<string, Change> | undefined } | undefined;
  #onDisk: { paths: string[] | undefined } | undefined;

  constructor(top: string, hasGit: boolean) {
    super(top);
    this.hasGit = hasGit;
  }

  get commit(): string | undefined {
    return this.#head();
  }

  readonly #head = lazy(() => {
    const folders = this.hasGit ? gitDirectories(this.top) : undefined;
    const named = folders && headMark(folders);
    return isSha(named) ? named : this.hasGit ? resolveCommit(this.top, "HEAD") : undefined;
  });

  /** Why git cannot read this repository, if it cannot. */
  get refusal(): KedgeError | undefined {
    return this.hasGit && !this.#listing?.isFromGit ? this.#refusal() : undefined;
  }

  readonly #refusal = lazy(() => gitRefusal(this.top));

  /** Whether the files had to be listed without git, although the project has it. */
  get hasGitFailed(): boolean {
    return this.hasGit && this.#listing?.isFromGit === false;
  }

  paths(): string[] {
    return this.#list().all;
  }

  pathsWith(text: string): string[] {
    return this.paths().filter((path) => path.includes(text));
  }

  pathsOnDisk(): string[] | undefined {
    if (!this.#onDisk && !this.#listing && !this.#status) {
      const folders = gitDirectories(this.top);
      const isSparse = folders && existsSync(join(folders.dir, "info", "sparse-checkout"));
      const found = isSparse || this.submodules().size > 0 ? undefined : walk(this.top, SMALL.walked, true);
      this.#onDisk = { paths: found?.isWhole ? found.files : undefined };
    }
    return this.#onDisk?.paths;
  }

  /** How the files may differ from the commit, apart from those in submodules. Undefined without git. */
  status(): Map<string, Change> | undefined {
    if (!this.#status) {
      const seen = this.hasGit ? this.inTime(() => gitStatus(this.top)) : undefined;
      this.#status = { changes: seen && new Map([...seen, ...this.#unwatched().changes]) };
    }
    return this.#status.changes;
  }

  /** The files that a sparse checkout leaves out, apart from those in submodules. */
  sparsePaths(): Set<string> {
    return this.#unwatched().sparse;
  }

  /** The submodules that are checked out, each with a slash at its end. */
  checkedOutSubmodules(): string[] {
    return [...this.submodules()].flatMap(([folder, isThere]) => (isThere ? `${folder}/` : []));
  }

  /** The files of the submodules that are checked out. */
  readonly submoduleFiles = lazy(() => listingOf(this.inTime(() => this.#listSubmodules())).all);

  readonly changesSince = memoize((commit: string): Changes | undefined => {
    const tracked = this.hasGit && diffFrom(this.top, commit);
    if (!tracked) return undefined;
    // Git shows only that a submodule has changed, so any of its files may be new.
    const inside = this.checkedOutSubmodules().filter((folder) => tracked.changed.includes(folder.slice(0, -1)));
    const untracked = [
      ...[...(this.status() ?? [])].flatMap(([path, change]) => (change === "untracked" && isListed(path) ? path : [])),
      ...this.submoduleFiles().filter((path) => inside.some((folder) => path.startsWith(folder))),
    ];
    return { changed: [...tracked.changed, ...untracked], added: new Set([...tracked.added, ...untracked]) };
  });

  prefetch(): void {}

  search(words: string[]): Map<string, string[]> | undefined {
    const wanted = words.filter((word) => !this.#holders.has(word));
    const found = this.grepIn(["", ...this.checkedOutSubmodules()], wanted);
    if (!found) return undefined;
    for (const [word, paths] of found) this.#holders.set(word, paths);
    return new Map(words.map((word) => [word, this.#holders.get(word) ?? []]));
  }

  override read(path: string): PathState {
    checkDeadline(this.deadline);
    return super.read(path);
  }

  override peek(path: string): PathState {
    checkDeadline(this.deadline);
    const state = super.peek(path);
    const isLeftOut = state.kind === "absent" && this.hasGit && this.isLeftOut(path);
    return isLeftOut ? { kind: "opaque", why: "is outside this sparse checkout" } : state;
  }

  /** Whether a path that is not on disk is one that a sparse checkout leaves out. */
  protected isLeftOut(path: string): boolean {
    return this.#list().sparse.has(path);
  }

  /** Whether it can be seen without git that no file has any of these words. */
  protected surelyLacks(words: string[], isWanted: (path: string) => boolean = () => true): boolean {
    const paths = this.pathsOnDisk()?.filter(isWanted);
    const pattern = new RegExp(anyWordOf(words));
    const lacks = (path: string): boolean => {
      const file = this.read(path);
      return file.kind === "file" && !pattern.test(file.text());
    };
    return paths !== undefined && paths.length <= SMALL.read && paths.every(lacks);
  }

  protected inTime<Result>(work: () => Result): Result {
    return withGitDeadline(this.deadline, work);
  }

  /** The files that hold each word, in the repositories at these folders. */
  protected grepIn(folders: string[], words: string[]): Map<string, string[]> | undefined {
    const found = new Map(words.map((word): [string, string[]] => [word, []]));
    for (const folder of words.length > 0 ? folders : []) {
      const files = this.hasGit ? this.inTime(() => gitGrep(join(this.top, folder), words)) : undefined;
      if (!files) return undefined;
      for (const [word, paths] of files) {
        for (const path of paths) if (isListed(path)) found.get(word)?.push(folder + path);
      }
    }
    return found;
  }

  readonly #unwatched = lazy(() => this.inTime(() => gitUnwatched(this.top)));

  #listSubmodules(): string[] {
    return this.checkedOutSubmodules().flatMap((folder) => listFiles(this.top, folder) ?? []);
  }

  #list(): Listing {
    if (this.#listing) return this.#listing;
    const own = this.hasGit && this.inTime(() => listFiles(this.top, ""));
    const listed = own && [...own, ...this.inTime(() => this.#listSubmodules())];
    this.#listing = {
      ...listingOf(listed || walk(this.top, MOST_WALKED).files.map((path) => `? ${path}`)),
      isFromGit: !!listed,
    };
    return this.#listing;
  }
}
