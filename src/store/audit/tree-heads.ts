import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { merkleRoot } from "../../ledger/merkle.ts";
import { auditPath } from "../../ledger/segments.ts";
import { EMPTY_TIP, type Tip } from "../../ledger/tip.ts";
import {
  isSignedBy,
  parseTreeHead,
  publicKeyOf,
  signerOf,
  signTreeHead,
  type TreeHead,
} from "../../ledger/tree-head.ts";
import { isLeftByOthers } from "../../model/other-programs-files.ts";
import { ifPresent, PRIVATE_FOLDER, replaceFile, syncDirectory } from "../../platform/durable.ts";
import { findSigningSeed, signingSeed } from "../home/keys.ts";
import type { StorePaths } from "../home/store-paths.ts";
import { readStoreFile } from "../write/store-files.ts";
import type { Fault, Witness } from "../write/witness.ts";

const FOLDER = "audit/sth";

interface StoredHead {
  path: string;
  /** Undefined if the file holds something else. */
  head: TreeHead | undefined;
}

/** A store's signed tree heads as they are now, to be judged by a walk of its ledger. */
export class TreeHeads {
  readonly all: StoredHead[];
  /** The public half of this machine's key for the store, if it has made one. */
  readonly ownKey: string | undefined;
  readonly #roots = new Map<number | undefined, string | undefined>();

  constructor(storePaths: StorePaths) {
    const names = ifPresent(() => readdirSync(join(storePaths.root, FOLDER))) ?? [];
    const paths = names
      .filter((name) => name.endsWith(".json") && !isLeftByOthers(name))
      .map((name) => `${FOLDER}/${name}`);
    this.all = paths
      .sort()
      .map((path) => ({ path, head: parseTreeHead(String(readStoreFile(storePaths.root, path))) }));
    const seed = findSigningSeed(storePaths);
    this.ownKey = seed && publicKeyOf(seed);
    for (const { head } of this.all) this.#roots.set(head?.tree_size, undefined);
    this.see(EMPTY_TIP);
  }

  /** To be called with the tip after each row. */
  see(tip: Tip): void {
    if (this.#roots.has(tip.seq)) this.#roots.set(tip.seq, merkleRoot(tip));
  }

  /** What is wrong with a head, once the walk is over. Its signature counts only if `key` is its signer's. */
  faultOf({ path, head }: StoredHead, key = this.ownKey): Fault | undefined {
    if (!head) return { kind: "bad-head", seq: 0, message: `${path} is not a tree head.` };
    const seq = head.tree_size;
    if (key && head.signer === signerOf(key) && !isSignedBy(head, key)) {
      return { kind: "bad-head", seq, message: `The signature of ${path} is not valid.` };
    }
    const root = this.#roots.get(seq);
    if (root === head.root_hash) return undefined;
    return root === undefined
      ? { kind: "truncated", seq, message: `${path} covers ${seq} rows, but the ledger has fewer: it was truncated.` }
      : { kind: "rewritten", seq, message: `Rows 1 to ${seq} are not those that ${path} signs: they were rewritten.` };
  }

  /** The fault of every bad head. If there is none, a fault for any head that the witness counts and that is gone. */
  faults(witness: Witness | undefined): Fault[] {
    const faults = this.all.flatMap((stored) => this.faultOf(stored) ?? []);
    const [signed, found] = [witness?.signed ?? 0, this.signedBy(this.ownKey).length];
    if (faults.length > 0 || found >= signed) return faults;
    const message = this.ownKey
      ? `Kedge signed ${signed} of this store's tree heads, but ${FOLDER} holds ${found} with its signature.`
      : "Kedge signed tree heads for this store, but its signing key is gone.";
    return [{ kind: "bad-head", seq: 0, message }];
  }

  /** The heads that match the walked rows and that `key` signed. Copies of one head count once. */
  signedBy(key: string | undefined): StoredHead[] {
    const sound = this.all.filter((one) => key && one.head?.signer === signerOf(key) && !this.faultOf(one, key));
    return [...new Map(sound.map((one) => [one.head?.signature, one])).values()];
  }
}

/** Signs `tip`, making the key on first use, and returns the head's path. The caller holds the lock. */
export function writeTreeHead(storePaths: StorePaths, tip: Tip, previous: string | null): string {
  const timestamp = `${new Date().toISOString().slice(0, 19)}Z`;
  const fields = { previous_sth: previous, root_hash: merkleRoot(tip), timestamp, tree_size: tip.seq };
  const head = signTreeHead(fields, signingSeed(storePaths));
  const path = `${FOLDER}/${timestamp.replaceAll(":", "-")}-${head.root_hash.slice(0, 16)}.json`;
  if (mkdirSync(join(storePaths.root, FOLDER), PRIVATE_FOLDER)) syncDirectory(auditPath(storePaths.root));
  const text = `${JSON.stringify(head, Object.keys(head).sort(), 2)}\n`;
  replaceFile(join(storePaths.root, path), text, { temp: auditPath(storePaths.root, "sth.tmp") });
  return path;
}
