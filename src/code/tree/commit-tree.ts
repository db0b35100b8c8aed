import { KedgeError } from "../../model/errors.ts";
import { lazy } from "../../model/lazy.ts";
import { LIMITS } from "../../model/limits.ts";
import { memoize } from "../../model/memoize.ts";
import { gitBytes, gitGrep, resolveCommit } from "../git/git.ts";
import { describeObjects, listTree, readBlobs, type TreeEntry } from "../git/objects.ts";
import { diffFrom, isSha } from "./changes.ts";
import { allFolders, type CodeFile, codeFile, foldersOf, type ListedTree, type PathState } from "./tree.ts";

/** What each `commit:path` is, without listing the commits. One that is not there, or is too large, is left out. */
export function readAt(top: string, names: string[], maxBytes: number = LIMITS.codeFileBytes): Map<string, PathState> {
  const asked = [...new Set(names)];
  const objects = describeObjects(top, asked);
  const shas = objects.flatMap((object) => (object?.type === "blob" ? object.sha : []));
  const states = new Map<string | undefined, PathState>();
  for (const [sha, bytes] of readBlobs(top, shas, maxBytes)) states.set(sha, codeFile(bytes));
  return new Map(
    asked.flatMap((name, at): [string, PathState][] => {
      const state = objects[at]?.type === "tree" ? ({ kind: "folder" } as const) : states.get(objects[at]?.sha);
      return state ? [[name, state]] : [];
    }),
  );
}

/** One file as a commit has it. Undefined if it is not there, or is too large. */
export function fileAt(top: string, commit: string, path: string): CodeFile | undefined {
  const bytes = gitBytes(top, ["cat-file", "blob", `${commit}:${path}`]);
  return bytes && bytes.length <= LIMITS.codeFileBytes ? codeFile(bytes) : undefined;
}

/** What has been read, by sha. Commits have most of their files in common. */
export type SharedBlobs = Map<string, PathState>;

/** A commit, read from git's objects by sha. It never looks at the work tree. */
export class CommitTree implements ListedTree {
  readonly top: string;
  readonly commit: string;
  readonly #entries: Map<string, TreeEntry>;
  readonly #blobs: SharedBlobs;

  constructor(top: string, ref: string, blobs: SharedBlobs = new Map()) {
    const commit = isSha(ref) ? ref : resolveCommit(top, ref);
    const entries = commit && listTree(top, commit);
    if (!commit || !entries) {
      const remedy = "Check the name. In a shallow clone, fetch that commit first.";
      throw new KedgeError("NOT_FOUND", `${JSON.stringify(ref)} is not a commit in this repository.`, remedy);
    }
    this.top = top;
    this.commit = commit;
    this.#entries = entries;
    this.#blobs = blobs;
  }

  read(path: string): PathState {
    const entry = this.#entries.get(path);
    if (entry?.type === "file") {
      this.prefetch([path]);
      return this.#blobs.get(entry.sha) ?? { kind: "absent" };
    }
    if (entry) return entry.type === "link" ? { kind: "opaque", why: "is a link", exists: true } : { kind: "folder" };
    if (foldersOf(path).some((folder) => this.#entries.get(folder)?.type === "submodule")) {
      return { kind: "opaque", why: "is in a submodule, whose files this commit does not hold" };
    }
    if (foldersOf(path).some((folder) => this.#entries.get(folder)?.type === "link")) {
      return { kind: "opaque", why: "is behind a link" };
    }
    return { kind: this.#folders().has(path) ? "folder" : "absent" };
  }

  shaOf(path: string): string | undefined {
    return this.#entries.get(path)?.sha;
  }

  protected isLink(path: string): boolean {
    return this.#entries.get(path)?.type === "link";
  }

  peek(path: string): PathState {
    return this.read(path);
  }

  readonly paths = lazy(() => [...this.#entries.keys()]);
  readonly #folders = lazy(() => allFolders(this.paths()));

  pathsWith(text: string): string[] {
    return this.paths().filter((path) => path.includes(text));
  }

  search(words: string[]): Map<string, string[]> | undefined {
    return gitGrep(this.top, words, { commit: this.commit });
  }

  readonly changesSince = memoize((commit: string) => diffFrom(this.top, commit, this.commit));

  prefetch(paths: Iterable<string>): void {
    const entries = [...paths].flatMap((path) => this.#entries.get(path) ?? []);
    const shas = entries.filter(({ type, sha }) => type === "file" && !this.#blobs.has(sha)).map(({ sha }) => sha);
    const blobs = readBlobs(this.top, shas, LIMITS.codeFileBytes);
    for (const sha of shas) {
      const bytes = blobs.get(sha);
      this.#blobs.set(
        sha,
        bytes ? codeFile(bytes) : { kind: "opaque", why: "is too large to check, or was not fetched", exists: true },
      );
    }
  }
}
