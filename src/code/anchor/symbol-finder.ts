import type { ListedTree } from "../tree/tree.ts";
import { declaredNames, isSource, plainlyDeclaredNames } from "./declared-names.ts";

/** After this many searches with git, reading every file once is the cheaper way. */
const SEARCHES_BEFORE_READING = 8;
/** This many texts would use up those searches, although most texts name no symbol. */
const MANY_TEXTS = 4 * SEARCHES_BEFORE_READING;
/** When more files than this seem to declare a name, most of them only call it. */
const MOST_CANDIDATES = 200;

/** Says which files may define a name: by the word index, or without one by a search. */
export class SymbolFinder {
  readonly #tree: ListedTree;
  readonly #plain = new Map<string, string[]>();
  #searches = 0;
  #everyName: Map<string, string[]> | undefined;

  constructor(tree: ListedTree) {
    this.#tree = tree;
  }

  /** This many texts will each ask for their names. */
  expect(texts: number): void {
    if (texts > MANY_TEXTS) this.#searches = SEARCHES_BEFORE_READING;
  }

  filesByName(names: string[]): Map<string, string[]> {
    const found = this.#tree.declaring?.(names, "declared", MOST_CANDIDATES + 1) ?? this.#search(names);
    return new Map(
      names.map((name) => {
        const paths = found.get(name) ?? [];
        const plain = paths.length > MOST_CANDIDATES ? this.plainlyDeclaring(name, paths) : [];
        return [name, plain.length > 0 ? plain : paths];
      }),
    );
  }

  /** The files that declare a name with a keyword or a body, unlike the `candidates` that only call it. */
  plainlyDeclaring(name: string, candidates: string[]): string[] {
    const paths =
      this.#plain.get(name) ??
      this.#tree.declaring?.([name], "plainly declared", MOST_CANDIDATES)?.get(name) ??
      candidates.filter((path) => {
        const file = this.#tree.peek(path);
        return file.kind === "file" && plainlyDeclaredNames(file).has(name);
      });
    this.#plain.set(name, paths);
    return paths;
  }

  #search(names: string[]): Map<string, string[]> {
    if (this.#everyName) return this.#everyName;
    const holders = this.#searches++ < SEARCHES_BEFORE_READING ? this.#tree.search(names) : undefined;
    const paths = [...new Set(holders ? [...holders.values()].flat() : this.#tree.paths())].filter(isSource);
    this.#tree.prefetch(paths);
    const found = new Map<string, string[]>();
    for (const path of paths) {
      const file = this.#tree.peek(path);
      for (const name of file.kind === "file" ? declaredNames(file) : []) {
        const others = found.get(name);
        if (others) others.push(path);
        // Copied, because a slice would keep the file's whole text alive.
        else found.set(Buffer.from(name).toString(), [path]);
      }
    }
    if (!holders) this.#everyName = found;
    return found;
  }
}
