// Encrypts and decrypts restricted memories.
import { KedgeError } from "../../model/errors.ts";
import type { Memory } from "../../model/schemas/memory.ts";
import { CIPHER, decrypt, encrypt } from "../../platform/cipher.ts";
import { EVERY_AGENT } from "../db/memory-filter.ts";
import { fingerprint, keyFile } from "../home/keys.ts";
import type { EngineParts } from "../write/engine-parts.ts";
import { parseMemory, textHash } from "./memory-file.ts";

const KEY = "restricted";
const TITLE = "(restricted)";

/** The body of a restricted memory's file. */
interface Envelope {
  cipher: typeof CIPHER;
  /** A keyed hash, so that the same text is still saved only once. */
  text_hash: string;
  data: string;
}

export const isRestricted = ({ classification }: Pick<Memory, "classification">): boolean =>
  classification === "restricted";

function keyMissing({ storePaths }: EngineParts, what: string): KedgeError {
  const message = `${what}, and the key at ${keyFile(storePaths, KEY)} is missing or is not the one that was used.`;
  const remedy = "Restore that file from a backup. Without it, a restricted memory can only be purged.";
  return new KedgeError("KEY_MISSING", message, remedy);
}

/** The key for a new revision. It must open the earlier memories, or no one key would ever open them all again. */
function keyForWriting(engine: EngineParts): Buffer {
  const newest = engine.catalog.memory(EVERY_AGENT, { isRestricted: true, order: "last saved" });
  const content = newest && engine.contentOf(newest.hash, newest.path);
  const sample = content && parseMemory(content);
  if (sample && !tryUnseal(engine, sample)) throw keyMissing(engine, "This store has restricted memories");
  return engine.keys.obtain(KEY);
}

/** The keyed hash that the catalog holds in place of a restricted body's `textHash`. Undefined without a key. */
export function restrictedHasher({ keys }: EngineParts): ((body: string) => string) | undefined {
  const key = keys.find(KEY);
  return key && ((body) => fingerprint(key, textHash(body)));
}

export const sealedTextHash = (sealed: Memory): string => (JSON.parse(sealed.body) as Envelope).text_hash;

/** A memory as its file holds it. A restricted one keeps its title, body, tags and anchors only as ciphertext. */
export function seal(engine: EngineParts, memory: Memory): Memory {
  if (!isRestricted(memory)) return memory;
  const { id, title, body, tags, anchors } = memory;
  if (memory.sync_class === "shareable") {
    throw new KedgeError("INVALID_INPUT", "A restricted memory cannot be shared.", "Leave it private.");
  }
  const key = keyForWriting(engine);
  const data = encrypt(key, Buffer.from(JSON.stringify({ title, body, tags, anchors })), id).toString("base64");
  const envelope: Envelope = { cipher: CIPHER, text_hash: fingerprint(key, textHash(body)), data };
  return { ...memory, title: TITLE, body: JSON.stringify(envelope), tags: [], anchors: [] };
}

/** The reverse of `seal`. Undefined without the key. */
export function tryUnseal({ keys }: EngineParts, stored: Memory): Memory | undefined {
  if (!isRestricted(stored)) return stored;
  const key = keys.find(KEY);
  const { data }: Envelope = JSON.parse(stored.body);
  const plain = key && decrypt(key, Buffer.from(data, "base64"), stored.id);
  return plain && { ...stored, ...JSON.parse(plain.toString()) };
}

export function unseal(engine: EngineParts, stored: Memory): Memory {
  const memory = tryUnseal(engine, stored);
  if (memory) return memory;
  throw keyMissing(engine, `${stored.id} is restricted`);
}
