// Inclusion and consistency proofs, as in RFC 9162 section 2.1: folding the peaks from the right gives that tree.
// Nothing here touches storage. A prover asks which nodes a proof needs, fetches them, and assembles it.
import { merkleRoot, type NodeId, nodeHash, peakHeights } from "./merkle.ts";

/** The rows after `start`, up to and including `end`. */
interface Span {
  start: number;
  end: number;
}

/** For each hash of a proof, the perfect subtrees that fold into it. */
export type Recipe = NodeId[][];

export interface TreeRoot {
  tree_size: number;
  root_hash: string;
}

/** The siblings met on the way from the root down to row `seq`, lowest first, and the span where that way ends. */
function descend(seq: number, size: number, isFarEnough: (span: Span) => boolean): { siblings: Span[]; last: Span } {
  const siblings: Span[] = [];
  let last = { start: 0, end: size };
  while (!isFarEnough(last)) {
    const { start, end } = last;
    const middle = start + 2 ** (peakHeights(end - start - 1)[0] as number);
    const left = { start, end: middle };
    const right = { start: middle, end };
    siblings.unshift(seq <= middle ? right : left);
    last = seq <= middle ? left : right;
  }
  return { siblings, last };
}

const toLeaf = (seq: number, size: number) => descend(seq, size, ({ start, end }) => end - start === 1);
const toOldEdge = (oldSize: number, size: number) => descend(oldSize, size, ({ end }) => end === oldSize);

function subtreesOf({ start, end }: Span): NodeId[] {
  let covered = start;
  return peakHeights(end - start).map((height) => {
    covered += 2 ** height;
    return { height, lastSeq: covered };
  });
}

function isWithin(seq: number, size: number): boolean {
  return Number.isSafeInteger(seq) && Number.isSafeInteger(size) && 1 <= seq && seq <= size;
}

/** Undefined if a tree of `size` rows has no row `seq`. */
export function inclusionRecipe(seq: number, size: number): Recipe | undefined {
  return isWithin(seq, size) ? toLeaf(seq, size).siblings.map(subtreesOf) : undefined;
}

/** Undefined unless `oldSize` is from 1 to `size`. */
export function consistencyRecipe(oldSize: number, size: number): Recipe | undefined {
  if (!isWithin(oldSize, size)) return undefined;
  const { siblings, last } = toOldEdge(oldSize, size);
  // A span from the very start is the old root, which the checker has.
  return (last.start === 0 ? siblings : [last, ...siblings]).map(subtreesOf);
}

export function assembleProof(recipe: Recipe, hashOf: (node: NodeId) => string): string[] {
  return recipe.map((nodes) => merkleRoot({ peaks: nodes.map(hashOf) }));
}

const areDigests = (hashes: string[]): boolean => hashes.every((hash) => /^[0-9a-f]{64}$/.test(hash));

/** Whether `hashes` prove that `leaf` is row `seq` of `tree`. */
export function checkInclusion(leaf: string, seq: number, tree: TreeRoot, hashes: string[]): boolean {
  if (!isWithin(seq, tree.tree_size) || !areDigests([leaf, ...hashes])) return false;
  const { siblings } = toLeaf(seq, tree.tree_size);
  if (hashes.length !== siblings.length) return false;
  const root = siblings.reduce((below, { end }, index) => {
    const sibling = hashes[index] as string;
    return end < seq ? nodeHash(sibling, below) : nodeHash(below, sibling);
  }, leaf);
  return root === tree.root_hash;
}

/** Whether `hashes` prove that `tree` is `old` with rows added, and nothing else changed. */
export function checkConsistency(old: TreeRoot, tree: TreeRoot, hashes: string[]): boolean {
  if (!isWithin(old.tree_size, tree.tree_size) || !areDigests([old.root_hash, ...hashes])) return false;
  const { siblings, last } = toOldEdge(old.tree_size, tree.tree_size);
  const [shared, ...rest] = last.start === 0 ? [old.root_hash, ...hashes] : hashes;
  if (shared === undefined || rest.length !== siblings.length) return false;
  let oldRoot = shared;
  let newRoot = shared;
  siblings.forEach(({ end }, index) => {
    const sibling = rest[index] as string;
    const isOld = end < old.tree_size;
    if (isOld) oldRoot = nodeHash(sibling, oldRoot);
    newRoot = isOld ? nodeHash(sibling, newRoot) : nodeHash(newRoot, sibling);
  });
  return oldRoot === old.root_hash && newRoot === tree.root_hash;
}
