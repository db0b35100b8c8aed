// A store's secret keys, which are kept outside it, and the keyed hashes that are made with them.
import { existsSync, linkSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { systemCode } from "../../model/errors.ts";
import { PRIVATE_FOLDER, readIfPresent, replaceFile, syncDirectory } from "../../platform/durable.ts";
import { nodeCrypto, randomHex } from "../../platform/hash.ts";
import { removeFile } from "../../platform/os/held-files.ts";
import type { StorePaths } from "./store-paths.ts";

const KEY_BYTES = 32;

export const keyFile = (storePaths: StorePaths, name: string): string => join(storePaths.keys, `${name}.key`);

/** A secret of this store, kept outside it and made on first use. Of two makers at once, both get the winner's. */
function secret(storePaths: StorePaths, name: string): Buffer {
  const file = keyFile(storePaths, name);
  const saved = readIfPresent(file);
  if (saved) return saved;
  mkdirSync(storePaths.keys, PRIVATE_FOLDER);
  const draft = `${file}.${randomHex(4)}`;
  replaceFile(draft, nodeCrypto().randomBytes(KEY_BYTES));
  try {
    linkSync(draft, file);
  } catch (error) {
    if (systemCode(error) !== "EEXIST") throw error;
  } finally {
    removeFile(draft);
  }
  syncDirectory(storePaths.keys);
  return secret(storePaths, name);
}

/** Recognises a text again without keeping it. Without the key, the hash cannot confirm a guess. */
export function keyedHash(storePaths: StorePaths, text: string): string {
  return nodeCrypto().createHmac("sha256", secret(storePaths, "hash")).update(text).digest("hex");
}

/** A short keyed hash, for a key that is already in hand. */
export function fingerprint(key: Buffer, text: string): string {
  return nodeCrypto().createHmac("sha256", key).update(text).digest("hex").slice(0, 24);
}

/** The keys that plans use. A new one reaches the disk only with a commit, so that a dry run leaves none. */
export class Keyring {
  readonly #storePaths: StorePaths;
  readonly #unsaved = new Map<string, Buffer>();

  constructor(storePaths: StorePaths) {
    this.#storePaths = storePaths;
  }

  find(name: string): Buffer | undefined {
    return readIfPresent(keyFile(this.#storePaths, name)) ?? this.#unsaved.get(name);
  }

  obtain(name: string): Buffer {
    const found = this.find(name);
    if (found) return found;
    const key = nodeCrypto().randomBytes(KEY_BYTES);
    this.#unsaved.set(name, key);
    return key;
  }

  /** The caller holds the lock, as it did when it planned. */
  save(): void {
    for (const [name, key] of this.#unsaved) {
      const file = keyFile(this.#storePaths, name);
      if (existsSync(file)) continue;
      mkdirSync(this.#storePaths.keys, PRIVATE_FOLDER);
      // A rename from a fixed name, so that a kill leaves no second copy to outlive the key.
      replaceFile(file, key, { temp: `${file}.tmp` });
    }
    this.#unsaved.clear();
  }
}

/** The seed of the Ed25519 key that signs tree heads. */
export const signingSeed = (storePaths: StorePaths): Buffer => secret(storePaths, "signing");

export const findSigningSeed = (storePaths: StorePaths): Buffer | undefined =>
  readIfPresent(keyFile(storePaths, "signing"));

/** Encrypts the turns that wait for their transcript. */
export const queueKey = (storePaths: StorePaths): Buffer => secret(storePaths, "queue");
