// Fills the verdict cache for a refresh. It judges each anchored memory once for each state of the work tree, and
// keeps its place, so that a refresh with nothing new judges nothing and one that runs out of time loses nothing.
import type { Database } from "../../platform/sqlite/database.ts";
import { anchoredBetween, lastAnchored } from "../anchor-index.ts";
import { git } from "../git/git.ts";
import { fileMark } from "../tree/snapshot.ts";
import type { Workspace } from "../workspace.ts";
import { needsUpgrade } from "./upgrade-key.ts";
import { type Stretch, type Sweep, shortHash } from "./verdict-cache.ts";

/** How many memories are judged between two saves. */
const PAGE = 500;

/**
 * Changes with all that a verdict can rest on, apart from the files that are not listed, such as ignored ones.
 * It changes too when another request has left a verdict, since the tree may have been different for a while.
 */
function markOf(workspace: Workspace): string {
  const { top, commit, stamp } = workspace.judgeOf().tree;
  const branches = commit && git(top, ["rev-parse", "--branches", "--remotes"]);
  return shortHash(JSON.stringify([workspace.snapshotId, stamp, branches, workspace.cache.rewrites(top)]));
}

/** What is left to judge. When the tree has changed that is everything, starting where the last sweep stopped. */
function resume(saved: Sweep | undefined, mark: string, last: number, top: string): Sweep {
  const isSameTree = saved?.mark === mark && saved.watched.every(([path, was]) => fileMark(top, path) === was);
  if (isSameTree) {
    const added: Stretch[] = last > saved.last ? [{ after: saved.last, upTo: last }] : [];
    return { ...saved, last, left: [...added, ...saved.left] };
  }
  const start = saved?.left[0]?.after ?? 0;
  const left = [
    { after: start, upTo: last },
    { after: 0, upTo: start },
  ];
  return { mark, last, left: left.filter(({ after, upTo }) => after < upTo), watched: [] };
}

/** Runs a query on the catalog, which is not held while the code is read. */
type ReadCatalog = <Result>(query: (db: Database) => Result) => Promise<Result>;

/** Returns whether every verdict is cached. One memory is judged even after the deadline. */
export async function sweepVerdicts(workspace: Workspace, read: ReadCatalog, deadline: number): Promise<boolean> {
  const last = await read(lastAnchored);
  if (last === undefined) return true;
  const { cache } = workspace;
  const judge = workspace.judgeOf();
  const { top } = judge.tree;
  const sweep = resume(cache.sweep(top), markOf(workspace), last, top);
  const watched = new Map(sweep.watched);
  const save = (left: Stretch[]): void => {
    cache.noteSweep(top, { ...sweep, left, watched: [...watched] });
    cache.save();
  };

  let { left } = sweep;
  if (left.length === 0) return true;
  const listed = new Set(judge.tree.paths());
  do {
    const [stretch, ...others] = left as [Stretch, ...Stretch[]];
    const size = stretch.wasKilled ? 1 : PAGE;
    const page = await read((db) => anchoredBetween(db, stretch.after, stretch.upTo, size));
    const end = page[size - 1]?.added ?? stretch.upTo;
    const leftAfter = (after: number): Stretch[] =>
      after < stretch.upTo ? [{ ...stretch, after }, ...others] : others;
    // If the process is killed now, this page is tried last and one by one. A memory that kills it again is passed over.
    save([...leftAfter(end), ...(stretch.wasKilled ? [] : [{ after: stretch.after, upTo: end, wasKilled: true }])]);

    const paths = page.flatMap(({ memory }) => memory.anchors.map(({ path }) => path));
    const unlisted = paths.filter((path) => !listed.has(path) && judge.tree.read(path).kind === "file");
    for (const path of [...unlisted, ...judge.ignoredAmong(paths)])
      if (!watched.has(path)) watched.set(path, fileMark(top, path));
    left = leftAfter(end);
    for (const [at, { added, memory }] of page.entries()) {
      const isUnchanged = memory.anchors.every(({ path, hash }) => {
        const state = judge.tree.read(path);
        return state.kind === "file" && state.hash === hash;
      });
      if (!isUnchanged || needsUpgrade(memory)) await judge.judge(workspace.anchorsToJudge(memory));
      if (Date.now() < deadline || at === page.length - 1) continue;
      left = leftAfter(added);
      break;
    }
  } while (left.length > 0 && Date.now() < deadline);
  save(left);
  return left.length === 0;
}
