import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { leafHash, pushLeaf } from "../../src/ledger/merkle.ts";
import {
  assembleProof,
  checkConsistency,
  checkInclusion,
  consistencyRecipe,
  inclusionRecipe,
} from "../../src/ledger/proof.ts";

const ROWS = 21;
const payload = (seq) => Buffer.from(String(seq));
const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);
const pairs = upTo(ROWS).flatMap((size) => upTo(size).map((seq) => [seq, size]));

// RFC 9162's own recursive definitions, over a list of payloads.
const hash = (prefix, ...parts) =>
  createHash("sha256")
    .update(Buffer.concat([Buffer.of(prefix), ...parts]))
    .digest();
function halves(rows) {
  const split = 2 ** Math.ceil(Math.log2(rows.length) - 1);
  return [rows.slice(0, split), rows.slice(split)];
}
const treeHash = (rows) => (rows.length === 1 ? hash(0, rows[0]) : hash(1, ...halves(rows).map(treeHash)));
function auditPath(seq, rows) {
  if (rows.length === 1) return [];
  const [left, right] = halves(rows);
  return seq <= left.length
    ? [...auditPath(seq, left), treeHash(right)]
    : [...auditPath(seq - left.length, right), treeHash(left)];
}
function subproof(old, rows, isWhole = true) {
  if (old === rows.length) return isWhole ? [] : [treeHash(rows)];
  const [left, right] = halves(rows);
  return old <= left.length
    ? [...subproof(old, left, isWhole), treeHash(right)]
    : [...subproof(old - left.length, right, false), treeHash(left)];
}

const hex = (digest) => digest.toString("hex");
const treeOf = (size) => ({ tree_size: size, root_hash: hex(treeHash(upTo(size).map(payload))) });

const nodes = new Map();
const peaks = [];
for (const seq of upTo(ROWS)) {
  pushLeaf(peaks, seq, payload(seq), (node, digest) => nodes.set(JSON.stringify(node), digest));
}
const prove = (recipe) => assembleProof(recipe, (node) => nodes.get(JSON.stringify(node)));

const OTHER = "ab".repeat(32);
const corruptions = (hashes) => [
  [...hashes, OTHER],
  ...hashes.flatMap((one, at) => [hashes.with(at, OTHER), hashes.with(at, one.slice(2)), hashes.toSpliced(at, 1)]),
];

test("every inclusion proof is the RFC's, and holds only as it is", () => {
  for (const [seq, size] of pairs) {
    const [leaf, tree, hashes] = [leafHash(payload(seq)), treeOf(size), prove(inclusionRecipe(seq, size))];
    expect(hashes).toEqual(auditPath(seq, upTo(size).map(payload)).map(hex));
    expect(upTo(size + 1).filter((other) => checkInclusion(leaf, other, tree, hashes))).toEqual([seq]);
    expect(checkInclusion(OTHER, seq, tree, hashes)).toBe(false);
    expect(corruptions(hashes).filter((bad) => checkInclusion(leaf, seq, tree, bad))).toEqual([]);
  }
});

test("every consistency proof is the RFC's, and holds only as it is", () => {
  for (const [oldSize, size] of pairs) {
    const [old, tree, hashes] = [treeOf(oldSize), treeOf(size), prove(consistencyRecipe(oldSize, size))];
    expect(hashes).toEqual(subproof(oldSize, upTo(size).map(payload)).map(hex));
    expect(checkConsistency(old, tree, hashes)).toBe(true);
    expect(checkConsistency({ ...old, root_hash: OTHER }, tree, hashes)).toBe(false);
    expect(checkConsistency(old, { ...tree, root_hash: OTHER }, hashes)).toBe(false);
    expect(corruptions(hashes).filter((bad) => checkConsistency(old, tree, bad))).toEqual([]);
  }
});

test.each([0, 6, 1.5, Number.NaN])("a tree of 5 rows has no proof for row %d", (seq) => {
  expect([inclusionRecipe(seq, 5), consistencyRecipe(seq, 5)]).toEqual([undefined, undefined]);
});
