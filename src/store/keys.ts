import { linkSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { readIfPresent, replaceFile, syncDirectory } from "../ledger/durable.ts";
import { nodeCrypto, randomHex } from "../ledger/hash.ts";
import { systemCode } from "../model/errors.ts";
import { PRIVATE_FOLDER } from "./home.ts";
import type { Site } from "./site.ts";

/** A secret of this store, kept outside it and made on first use. Of two makers at once, both get the winner's. */
function secret(site: Site, name: string): Buffer {
  const file = join(site.keys, `${name}.key`);
  const saved = readIfPresent(file);
  if (saved) return saved;
  mkdirSync(site.keys, PRIVATE_FOLDER);
  const draft = `${file}.${randomHex(4)}`;
  replaceFile(draft, nodeCrypto().randomBytes(32));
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
