// The Merkle tree over the rows, kept as its peaks: the roots of its largest perfect subtrees.
import { DIGEST_BYTES, DIGEST_CHARS, hashInput, sha256OfFirst } from "../platform/hash.ts";
import type { Tip } from "./tip.ts";

// Distinct prefixes stop a leaf from passing for an inner node.
const LEAF_PREFIX = 0;
const NODE_PREFIX = 1;

export function leafHash(payload: Uint8Array): string {
  const length = 1 + payload.length;
  const input = hashInput(length);
  input[0] = LEAF_PREFIX;
  input.set(payload, 1);
  return sha256OfFirst(input, length);
}

export function nodeHash(left: string, right: string): string {
  const length = 1 + 2 * DIGEST_BYTES;
  const input = hashInput(length);
  input[0] = NODE_PREFIX;
  input.write(left, 1, "hex");
  input.write(right, 1 + DIGEST_BYTES, "hex");
  return sha256OfFirst(input, length);
}

/** The top of the perfect subtree over the 2^height rows that end at `lastSeq`. Once made, it never changes. */
export interface NodeId {
  height: number;
  lastSeq: number;
}

/**
 * Adds row `seq` to `peaks`, in place. As in binary counting, each trailing zero of `seq` is one merge.
 * `keep` is shown each node that this makes; proofs are assembled from those.
 */
export function pushLeaf(
  peaks: string[],
  seq: number,
  payload: Uint8Array,
  keep?: (node: NodeId, hash: string) => void,
): void {
  let peak = leafHash(payload);
  keep?.({ height: 0, lastSeq: seq }, peak);
  for (let rest = seq, height = 1; rest % 2 === 0; rest /= 2, height++) {
    peak = nodeHash(peaks.pop() as string, peak);
    keep?.({ height, lastSeq: seq }, peak);
  }
  peaks.push(peak);
}

/** The heights of the peaks over `leaves` rows, tallest first. */
export function peakHeights(leaves: number): number[] {
  const heights: number[] = [];
  for (let rest = leaves, height = 0; rest > 0; rest = Math.floor(rest / 2), height++) {
    if (rest % 2 === 1) heights.unshift(height);
  }
  return heights;
}

export function merkleRoot({ peaks }: Pick<Tip, "peaks">): string {
  if (peaks.length === 0) return "0".repeat(DIGEST_CHARS);
  return peaks.reduceRight((right, left) => nodeHash(left, right));
}
