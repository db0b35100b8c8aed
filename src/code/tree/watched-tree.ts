import { statSync } from "node:fs";
import { join } from "node:path";
import { unlessSystemError } from "../../model/errors.ts";
import { memoize } from "../../model/memoize.ts";
import type { PathState } from "./tree.ts";
import { WorkTree } from "./work-tree.ts";

/** A second write within one tick of the file system's clock leaves the same times. Some clocks count whole seconds. */
const TICK_MS = { fine: 20, coarse: 2000 };

/** Changes with every write to the file. Undefined while it is too new for that to be sure, or cannot be seen. */
export function fileVersion(file: string): string | undefined {
  return unlessSystemError(() => {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats) return "absent";
    const { ino, size, mtimeMs, ctimeMs } = stats;
    const isSettled = Date.now() - ctimeMs > (ctimeMs % 1000 === 0 ? TICK_MS.coarse : TICK_MS.fine);
    return isSettled ? `${ino} ${size} ${mtimeMs} ${ctimeMs}` : undefined;
  });
}

/** The paths that some work read, each with its version at the time. */
export type Reads = Map<string, string | undefined>;

/** A work tree that can tell, without reading, whether an earlier call's work would read the same again. */
export class WatchedTree extends WorkTree {
  readonly #versionOf = memoize((path: string) => fileVersion(join(this.top, path)));
  #reads: Reads | undefined;

  override read(path: string): PathState {
    // The version is taken first, so that a write in between shows as a change.
    const version = this.#versionOf(path);
    this.#reads?.set(path, version);
    return super.read(path);
  }

  watch<Result>(work: () => Result): [Result, Reads] {
    const reads: Reads = new Map();
    this.#reads = reads;
    try {
      return [work(), reads];
    } finally {
      this.#reads = undefined;
    }
  }

  isUnchanged(reads: Reads): boolean {
    for (const [path, version] of reads) if (version === undefined || version !== this.#versionOf(path)) return false;
    return true;
  }
}
