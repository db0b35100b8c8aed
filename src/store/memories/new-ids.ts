import { nodeCrypto, sha256Hex } from "../../platform/hash.ts";

const BASE32 = "abcdefghijklmnopqrstuvwxyz234567";
let entropy: Buffer = Buffer.alloc(0);

function randomName(length: number): string {
  // Drawn in bulk, because one call for each id is a tenth of an import's time.
  if (entropy.length < length) entropy = nodeCrypto().randomBytes(4096);
  let name = "";
  for (let index = 0; index < length; index++) name += BASE32[(entropy[index] ?? 0) % 32];
  entropy = entropy.subarray(length);
  return name;
}

export const newMemoryId = (): string => `mem-${randomName(10)}`;

export const newBatchId = (): string => `batch-${randomName(10)}`;

export const newRevision = (): string => randomName(16);

/** 130 random bits. */
export const newSalt = (): string => randomName(26);

/** The id of a published file that states none. It is the same in every clone. */
export function idOfPath(path: string): string {
  const bytes = Buffer.from(sha256Hex(path), "hex").subarray(0, 10);
  return `mem-${Array.from(bytes, (byte) => BASE32[byte % 32]).join("")}`;
}
