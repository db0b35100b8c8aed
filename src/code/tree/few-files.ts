import { allFolders, type CodeFile, type ListedTree, type PathState } from "./tree.ts";

/** A few files of a commit, as if it had no others. Opening the whole commit would take far longer than reading them. */
export class FewFiles implements ListedTree {
  readonly top: string;
  readonly commit: string | undefined;
  readonly #files: Map<string, CodeFile>;

  constructor(top: string, commit: string | undefined, files: Map<string, CodeFile>) {
    this.top = top;
    this.commit = commit;
    this.#files = files;
  }

  read(path: string): PathState {
    return this.#files.get(path) ?? { kind: allFolders(this.paths()).has(path) ? "folder" : "absent" };
  }

  peek(path: string): PathState {
    return this.read(path);
  }

  paths(): string[] {
    return [...this.#files.keys()];
  }

  pathsWith(text: string): string[] {
    return this.paths().filter((path) => path.includes(text));
  }

  search(): undefined {}

  changesSince(): undefined {}

  prefetch(): void {}
}
