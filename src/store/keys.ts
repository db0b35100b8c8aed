import { existsSync, linkSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { readIfPresent, replaceFile, syncDirectory } from "../ledger/durable.ts";
import { nodeCrypto, randomHex } from "../ledger/hash.ts";
import { systemCode } from "../model/errors.ts";
import { PRIVATE_FOLDER } from "./home.ts";
import type { Site } from "./site.ts";

const KEY_BYTES = 32;

export const keyFile = (site: Site, name: string): string => join(site.keys, `${name}.key`);

/** A secret of this store, kept outside it and made on first use. Of two makers at once, both get the winner's. */
function secret(site: Site, name: string): Buffer {
  const file = keyFile(site, name);
  const saved = readIfPresent(file);
  if (saved) return saved;
  mkdirSync(site.keys, PRIVATE_FOLDER);
  const draft = `${file}.${randomHex(4)}`;
  replaceFile(draft, nodeCrypto().randomBytes(KEY_BYTES));
  try {
    linkSync(draft, file);
  } catch (error) {
    if (systemCode(error) !== "EEXIST") throw error;
  } finally {
    rmSync(draft);
  }
  syncDirectory(site.keys);
  return secret(site, name);
}

/** Recognises a text again without keeping it. Without the key, the hash cannot confirm a guess. */
export function keyedHash(site: Site, text: string): string {
  return nodeCrypto().createHmac("sha256", secret(site, "hash")).update(text).digest("hex");
}

/** A short keyed hash, for a key that is already in hand. */
export function fingerprint(key: Buffer, text: string): string {
  return nodeCrypto().createHmac("sha256", key).update(text).digest("hex").slice(0, 24);
}

/** The keys that plans use. A new one reaches the disk only with a commit, so that a dry run leaves none. */
export class Keyring {
  readonly #site: Site;
  readonly #unsaved = new Map<string, Buffer>();

  constructor(site: Site) {
    this.#site = site;
  }

  find(name: string): Buffer | undefined {
    return readIfPresent(keyFile(this.#site, name)) ?? this.#unsaved.get(name);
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
      const file = keyFile(this.#site, name);
      if (existsSync(file)) continue;
      mkdirSync(this.#site.keys, PRIVATE_FOLDER);
      // A rename from a fixed name, so that a kill leaves no second copy to outlive the key.
      replaceFile(file, key, { temp: `${file}.tmp` });
    }
    this.#unsaved.clear();
  }
}

/** The seed of the Ed25519 key that signs tree heads. */
export const signingSeed = (site: Site): Buffer => secret(site, "signing");

export const findSigningSeed = (site: Site): Buffer | undefined => readIfPresent(keyFile(site, "signing"));

/** Encrypts the turns that wait for their transcript. */
export const queueKey = (site: Site): Buffer => secret(site, "queue");
