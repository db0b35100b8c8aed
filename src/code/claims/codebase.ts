import { groupBy } from "../../model/group-by.ts";
import { allFolders, type ListedTree, textIn } from "../tree/tree.ts";

/** Other people's code, and the sample projects of tests, which say nothing of this project. */
const NOT_OWN =
  /^vendor\/|(^|\/)(node_modules|third[_-]party|(__)?fixtures?(__)?|test[_-]?data|tests?\/(resources|repos))\//i;

export const isOwn = (path: string): boolean => !NOT_OWN.test(path);

/** After this many names have each been looked for among the paths, sorting all paths by name is the cheaper way. */
const MOST_SCANS = 40;

interface Named {
  files: string[];
  folders: string[];
}

/** A work tree or a commit, as claims are tested against it. What is learnt of it is kept. */
export class Codebase {
  readonly tree: ListedTree;
  readonly #learnt = new Map<unknown, unknown>();
  readonly #names = new Map<string, Named>();

  constructor(tree: ListedTree) {
    this.tree = tree;
  }

  /** Calls `learn` once for this codebase. */
  once<Value>(learn: (code: Codebase) => Value): Value {
    if (!this.#learnt.has(learn)) this.#learnt.set(learn, learn(this));
    return this.#learnt.get(learn) as Value;
  }

  forget(learn: (code: Codebase) => unknown): void {
    this.#learnt.delete(learn);
  }

  /** Undefined if it is no file, or cannot be read. */
  text(path: string): string | undefined {
    return textIn(this.tree.read(path));
  }

  /** The files of this name, at any depth. */
  filesNamed(name: string): string[] {
    return this.#named(name).files;
  }

  foldersNamed(name: string): string[] {
    return this.#named(name).folders;
  }

  #named(name: string): Named {
    const known = this.#names.get(name);
    if (known) return known;
    if (this.tree.pathsOnDisk?.()?.every((path) => !`/${path}/`.includes(`/${name}/`)))
      return { files: [], folders: [] };
    if (this.#names.size >= MOST_SCANS) return namedIn(this.once(allByName), name);
    const named = namedIn(byName(this.tree.pathsWith(name)), name);
    this.#names.set(name, named);
    return named;
  }
}

const lastName = (path: string): string => path.slice(path.lastIndexOf("/") + 1);
const byName = (paths: string[]) => ({
  files: groupBy(paths, lastName),
  folders: groupBy([...allFolders(paths)], lastName),
});
const allByName = ({ tree }: Codebase) => byName(tree.paths());
const namedIn = ({ files, folders }: ReturnType<typeof byName>, name: string): Named => ({
  files: files.get(name) ?? [],
  folders: folders.get(name) ?? [],
});
