import { createRequire } from "node:module";
import portable from "fast-sha256";

type NodeCrypto = typeof import("node:crypto");

let loaded: NodeCrypto | undefined;

/** Loading node:crypto takes about 5 ms, which a hook that hashes nothing should not pay. */
export function nodeCrypto(): NodeCrypto {
  loaded ??= createRequire(import.meta.url)("node:crypto") as NodeCrypto;
  return loaded;
}

/** Hashing this much in JavaScript takes less time than loading node:crypto, and most hooks hash less. */
let bytesBeforeLoading = 8 * 1024;

/** For a caller that knows it will hash about this much, which spares the slow start in JavaScript. */
export function expectToHash(bytes: number): void {
  if (bytes > bytesBeforeLoading) nodeCrypto();
}

export function sha256Hex(data: string | Uint8Array): string {
  bytesBeforeLoading -= data.length + DIGEST_BYTES;
  if (loaded || bytesBeforeLoading < 0) return nodeCrypto().hash("sha256", data, "hex");
  return Buffer.from(portable.hash(Buffer.from(data))).toString("hex");
}

export function randomHex(bytes: number): string {
  return nodeCrypto().randomBytes(bytes).toString("hex");
}

export const DIGEST_BYTES = 32;
export const DIGEST_CHARS = 2 * DIGEST_BYTES;

const SHARED_INPUT_BYTES = 64 * 1024;
let sharedInput: Buffer | undefined;

/**
 * Room to assemble at least `length` bytes for `sha256OfFirst`, valid until the next call.
 * For rows, copying the parts together is much cheaper than creating a streaming hash.
 */
export function hashInput(length: number): Buffer {
  if (length > SHARED_INPUT_BYTES) return Buffer.allocUnsafe(length);
  sharedInput ??= Buffer.allocUnsafe(SHARED_INPUT_BYTES);
  return sharedInput;
}

export function sha256OfFirst(input: Buffer, length: number): string {
  return sha256Hex(new Uint8Array(input.buffer, input.byteOffset, length));
}
