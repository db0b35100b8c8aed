// Signed tree heads, with no storage. Keys are raw: a 32-byte seed to sign with, and a public key in hex.

import type { KeyObject } from "node:crypto";
import { nodeCrypto, sha256Hex } from "../platform/hash.ts";
import { parseObject } from "../platform/json-object.ts";
import { canonicalJson } from "./canonical.ts";
import type { TreeRoot } from "./proof.ts";

export interface TreeHead extends TreeRoot {
  previous_sth: string | null;
  timestamp: string;
  signer: string;
  signature: string;
}

/** Node takes a bare Ed25519 seed only inside this PKCS #8 wrapping (RFC 8410). */
const SEED_PREFIX = "302e020100300506032b657004220420";

function privateKeyOf(seed: Buffer): KeyObject {
  const key = Buffer.concat([Buffer.from(SEED_PREFIX, "hex"), seed]);
  return nodeCrypto().createPrivateKey({ key, format: "der", type: "pkcs8" });
}

export function publicKeyOf(seed: Buffer): string {
  return Buffer.from(privateKeyOf(seed).export({ format: "jwk" }).x as string, "base64url").toString("hex");
}

export function signerOf(publicKey: string): string {
  return sha256Hex(Buffer.from(publicKey, "hex")).slice(0, 16);
}

function signedBytes({ previous_sth, root_hash, signer, timestamp, tree_size }: Omit<TreeHead, "signature">): Buffer {
  return Buffer.from(canonicalJson({ previous_sth, root_hash, signer, timestamp, tree_size }));
}

export function signTreeHead(fields: Omit<TreeHead, "signer" | "signature">, seed: Buffer): TreeHead {
  const head = { ...fields, signer: signerOf(publicKeyOf(seed)) };
  return { ...head, signature: nodeCrypto().sign(null, signedBytes(head), privateKeyOf(seed)).toString("base64") };
}

export function isSignedBy(head: TreeHead, publicKey: string): boolean {
  const signature = Buffer.from(head.signature, "base64");
  // The decoder skips what it does not understand, so many texts would pass for one signature.
  if (head.signer !== signerOf(publicKey) || signature.toString("base64") !== head.signature) return false;
  const x = Buffer.from(publicKey, "hex").toString("base64url");
  const key = nodeCrypto().createPublicKey({ key: { kty: "OKP", crv: "Ed25519", x }, format: "jwk" });
  return nodeCrypto().verify(null, signedBytes(head), key, signature);
}

/** Undefined if the text is not a tree head. */
export function parseTreeHead(text: string): TreeHead | undefined {
  const { previous_sth, root_hash, signature, signer, timestamp, tree_size } =
    parseObject<Partial<TreeHead>>(text) ?? {};
  const texts = [previous_sth === null ? "" : previous_sth, root_hash, signature, signer, timestamp];
  if (!texts.every((field) => typeof field === "string" && /^[ -~]*$/.test(field))) return undefined;
  if (!Number.isSafeInteger(tree_size) || (tree_size as number) < 0) return undefined;
  return { previous_sth, root_hash, signature, signer, timestamp, tree_size } as TreeHead;
}
