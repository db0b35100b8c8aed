// Makes and checks Merkle proofs that a row is on the ledger, or that the ledger has only grown.
import { ledgerDamaged } from "../../ledger/damage.ts";
import { leafHash, merkleRoot, type NodeId, pushLeaf } from "../../ledger/merkle.ts";
import {
  assembleProof,
  checkConsistency,
  checkInclusion,
  consistencyRecipe,
  inclusionRecipe,
  type Recipe,
} from "../../ledger/proof.ts";
import { walkLedger } from "../../ledger/walk.ts";
import { KedgeError } from "../../model/errors.ts";
import type { Proof, ProveInput, TrustedRoots } from "../../model/schemas/proof.ts";
import * as schemas from "../../model/schemas/proof.ts";
import { validate } from "../../model/schemas/validate.ts";
import type { StoreLocation } from "../locate.ts";
import { verifyStore } from "./verify.ts";

const keyOf = ({ height, lastSeq }: NodeId): string => `${height} ${lastSeq}`;

/** A store keeps only its peaks, so the inner nodes come from a walk. */
function gather(root: string, recipe: Recipe, seq: number, size: number) {
  const wanted = new Set(recipe.flat().map(({ lastSeq }) => lastSeq));
  const nodes = new Map<string, string>();
  const keep = (node: NodeId, hash: string): unknown => nodes.set(keyOf(node), hash);
  const peaks: string[] = [];
  const atSeq = { payload: "", root_hash: "" };
  const { tip } = walkLedger(root, {
    visit(frame) {
      if (frame.seq > size) return;
      pushLeaf(peaks, frame.seq, frame.payload, wanted.has(frame.seq) ? keep : undefined);
      if (frame.seq !== seq) return;
      atSeq.payload = frame.payload.toString();
      atSeq.root_hash = merkleRoot({ peaks });
    },
  });
  if (tip.seq < size) throw ledgerDamaged("The ledger changed while it was being read.");
  const hashes = assembleProof(recipe, (node) => nodes.get(keyOf(node)) as string);
  return { atSeq, tree: { tree_size: size, root_hash: merkleRoot({ peaks }), hashes } };
}

/** Proves that row `seq` is in a ledger, or that the ledger has only grown since it had `from` rows. */
export async function proveStore(input: ProveInput, location: StoreLocation = {}): Promise<Proof> {
  const { seq, from, size: asked } = validate(schemas.proveSchema, input);
  const row = seq ?? from;
  if (row === undefined || (seq !== undefined && from !== undefined)) {
    const remedy = "Give a row's number to prove that it is included, or `from` to prove consistency.";
    throw new KedgeError("INVALID_INPUT", "A proof is of one row or from one earlier size.", remedy);
  }
  const { store, rows } = await verifyStore(location);
  const size = asked ?? rows;
  const recipe = size <= rows && (seq === undefined ? consistencyRecipe : inclusionRecipe)(row, size);
  if (!recipe) {
    const message = `There is no row ${size > rows ? size : row} among the first ${Math.min(size, rows)}.`;
    throw new KedgeError("NOT_FOUND", message, "`kedge verify` gives the number of rows.");
  }
  const { atSeq, tree } = gather(store, recipe, row, size);
  return seq === undefined
    ? { kind: "consistency", old_size: row, old_root_hash: atSeq.root_hash, ...tree }
    : { kind: "inclusion", seq, payload: atSeq.payload, ...tree };
}

/** Whether a proof holds for roots that the caller trusts. The roots inside the proof are only its own claim. */
export function checkProof(given: unknown, trusted: TrustedRoots): boolean {
  const proof = validate(schemas.proofSchema, given);
  const { root, oldRoot } = validate(schemas.trustedRootsSchema, trusted);
  const tree = { tree_size: proof.tree_size, root_hash: root };
  if (proof.kind === "inclusion") {
    return checkInclusion(leafHash(Buffer.from(proof.payload)), proof.seq, tree, proof.hashes);
  }
  if (oldRoot === undefined) {
    const remedy = "Give the root that you recorded at the earlier size as the old root.";
    throw new KedgeError("INVALID_INPUT", "A consistency proof is checked against two roots.", remedy);
  }
  return checkConsistency({ tree_size: proof.old_size, root_hash: oldRoot }, tree, proof.hashes);
}
