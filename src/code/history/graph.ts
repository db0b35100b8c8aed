// The shape of a branch's history: its commits in order, and what each merge brought in.
import { cannotRead, gitBytes } from "../git/git.ts";

/** A line for each commit, newest first: its hash and then those of its parents. As strings, it would swell the heap. */
export type Graph = Buffer;

export const readGraph = (top: string, range: string, most: number): Graph =>
  gitBytes(top, ["rev-list", "--parents", `--max-count=${most}`, range, "--"]) ?? cannotRead(top, "the history");

export const startingAt = (graph: Graph, hash: string): Graph => graph.subarray(graph.indexOf(`\n${hash}`) + 1);

const LINE_FEED = 10;

function* commitsIn(graph: Graph, from = 0): Generator<{ hash: string; parents: string[] }> {
  for (let start = from, end = 0; start < graph.length; start = end + 1) {
    end = graph.indexOf(LINE_FEED, start);
    const [hash = "", ...parents] = graph.toString("latin1", start, end).split(" ");
    yield { hash, parents };
  }
}

export function withoutMerges(graph: Graph): string[] {
  const hashes: string[] = [];
  for (const { hash, parents } of commitsIn(graph)) if (parents.length < 2) hashes.push(hash);
  return hashes;
}

/** Up to `most` commits that a merge has and its `mainline` parent lacks. Git would need a process for each merge. */
export function mergedBy(graph: Graph, merge: string, mainline: string, most: number): string[] {
  const start = graph.indexOf(`\n${merge}`) + 1;
  if (start === 0) return [];
  const commits = commitsIn(graph, start);
  const sides: string[] = commits.next().value.parents;
  const shared = new Set(sides.filter((parent) => parent.startsWith(mainline)));
  const pending = new Set(shared.size > 0 ? sides.filter((parent) => !shared.has(parent)) : []);
  const merged: string[] = [];
  for (const { hash, parents } of commits) {
    if (pending.size === 0 || merged.length === most) break;
    const isOwn = pending.delete(hash) && !shared.has(hash);
    if (isOwn) merged.push(hash);
    if (isOwn || shared.has(hash)) for (const parent of parents) (isOwn ? pending : shared).add(parent);
  }
  return merged;
}
