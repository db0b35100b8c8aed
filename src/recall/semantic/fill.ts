import type { Memory } from "../../model/schemas.ts";
import { hasOwnTitle } from "../../model/text.ts";
import type { MemoryEntry } from "../../store/catalog.ts";
import type { Storage } from "../../store/storage.ts";
import { vouchedMemory } from "../../store/vouch.ts";
import { EMBEDDED_BY_RECALL } from "./installed.ts";
import type { Model } from "./model.ts";
import { quantise, saveVectors } from "./vectors.ts";

const BATCH = 32;

/** A vector would give away much of a restricted memory. */
const LACKS_VECTOR = `+m.status = 'active' AND NOT m.restricted
  AND NOT EXISTS (SELECT 1 FROM vectors v WHERE v.doc = m.doc AND v.model = ?)`;

export const textOf = (memory: Memory): string =>
  hasOwnTitle(memory) ? `${memory.title}\n${memory.body}` : memory.body;

export function countVectors({ catalog: { db } }: Storage, { tag }: Model): { embedded: number; missing: number } {
  const count = (from: string): number =>
    db.get<{ count: number }>(`SELECT count(*) AS count FROM ${from}`, tag)?.count ?? 0;
  return { embedded: count("vectors WHERE model = ?"), missing: count(`memories m WHERE ${LACKS_VECTOR}`) };
}

const lacking = ({ catalog }: Storage, { tag }: Model, condition: string, ...values: unknown[]): MemoryEntry[] =>
  catalog.memories({ isolated: false }, `${LACKS_VECTOR} AND ${condition}`, tag, ...values);

async function embedAll(storage: Storage, model: Model, entries: MemoryEntry[]): Promise<number> {
  const made = [];
  for (const entry of entries) {
    const memory = vouchedMemory(storage, entry);
    if (memory) made.push({ entry, bytes: quantise(await model.embed(textOf(memory))) });
  }
  storage.catalog.db.loadExtension(model.vectorExtension);
  return made.length > 0 ? saveVectors(storage.catalog.db, model.tag, made) : 0;
}

/** For use inside a read. */
export function embedNewest(storage: Storage, model: Model): Promise<number> {
  return embedAll(
    storage,
    model,
    lacking(storage, model, `m.doc > (SELECT max(doc) FROM memories) - ${EMBEDDED_BY_RECALL}`),
  );
}

/** Newest first. Each batch is saved by itself and is yielded as a count, so the caller may stop at any point. */
export async function* embedMissing(storage: Storage, model: Model): AsyncGenerator<number> {
  for (let before: number | undefined = Number.MAX_SAFE_INTEGER; before !== undefined; ) {
    yield await storage.read(() => {
      const batch = lacking(storage, model, `m.doc < ? ORDER BY m.doc DESC LIMIT ${BATCH}`, before);
      before = batch.at(-1)?.doc;
      return embedAll(storage, model, batch);
    });
  }
}
