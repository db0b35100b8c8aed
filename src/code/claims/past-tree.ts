import { filesHolding } from "../git/words.ts";
import { languageOf } from "../languages/languages.ts";
import { CommitTree, type SharedBlobs } from "../tree/commit-tree.ts";
import type { PathState } from "../tree/tree.ts";
import { Codebase } from "./codebase.ts";
import { isTest, NOT_CODE } from "./word-search.ts";

const MOST_BLOBS_KEPT = 30_000;

/** Tests' recordings and samples can be many times the size of the code, and define nothing. */
const isWorthReading = (path: string): boolean => !NOT_CODE.test(path) && (!isTest(path) || !!languageOf(path));

/** The sha of each file of the present tree that is as its commit has it. */
function shasOf({ tree }: Codebase): (path: string) => string | undefined {
  const changes = tree.commit && tree.changesSince(tree.commit);
  if (!tree.commit || !changes) return () => undefined;
  const [head, listed, edited] = [
    new CommitTree(tree.top, tree.commit),
    new Set(tree.paths()),
    new Set(changes.changed),
  ];
  return (path) => (listed.has(path) && !edited.has(path) ? head.shaOf(path) : undefined);
}

class PastTree extends CommitTree {
  readonly #now: Codebase;

  constructor(now: Codebase, commit: string, blobs: SharedBlobs) {
    super(now.tree.top, commit, blobs);
    this.#now = now;
  }

  /** Reading from the disk starts no git. */
  override read(path: string): PathState {
    const onDisk = this.#isKept(path) ? this.#now.tree.read(path) : undefined;
    return onDisk?.kind === "file" && !this.isLink(path) ? onDisk : super.read(path);
  }

  override prefetch(paths: Iterable<string>): void {
    super.prefetch([...paths].filter((path) => !this.#isKept(path) || this.#now.tree.read(path).kind !== "file"));
  }

  #isKept(path: string): boolean {
    return this.shaOf(path) !== undefined && this.shaOf(path) === this.#now.once(shasOf)(path);
  }

  override search(words: string[]): Map<string, string[]> | undefined {
    const present = this.#now.tree.search(words);
    if (!present) return super.search(words);
    const isKept = (path: string): boolean => this.#isKept(path);
    const paths = this.paths().filter((path) => !isKept(path) && isWorthReading(path));
    const changed = filesHolding(this, paths, words);
    return new Map(
      [...changed].map(([word, holders]) => [word, [...(present.get(word)?.filter(isKept) ?? []), ...holders]]),
    );
  }
}

const sharedBlobs = (): SharedBlobs => new Map();

/** The code as an earlier commit had it. */
export function codeAt(commit: string, now: Codebase): Codebase {
  const blobs = now.once(sharedBlobs);
  if (blobs.size > MOST_BLOBS_KEPT) blobs.clear();
  return new Codebase(new PastTree(now, commit, blobs));
}
