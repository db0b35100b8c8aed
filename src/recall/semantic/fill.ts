import type { Memory } from "../../model/schemas/memory.ts";
import { hasOwnTitle } from "../../model/text.ts";
import type { MemoryEntry } from "../../store/db/catalog.ts";
import type { StoreEngine } from "../../store/engine.ts";
import { verifiedMemory } from "../../store/memories/read-verified.ts";
import { EMBEDDED_BY_RECALL } from "./installed.ts";
import type { Model } from "./model.ts";
import { quantise, saveVectors } from "./vectors.ts";

const BATCH = 32;

/** A vector would give away much of a restricted memory. */
const LACKS_VECTOR = `+m.status = 'active' AND NOT m.restricted
  AND NOT EXISTS (SELECT 1 FROM vectors v WHERE v.doc = m.doc AND v.model = ?)`;

export const textOf = (memory: Memory): string =>
  hasOwnTitle(memory) ? `${memory.title}\n${memory.body}` : memory.body;

export function countVectors({ catalog: { db } }: StoreEngine, { tag }: Model): { embedded: number; missing: number } {
  const count = (from: string): number =>
    db.get<{ count: number }>(`SELECT count(*) AS count FROM ${from}`, tag)?.count ?? 0;
  return { embedded: count("vectors WHERE model = ?"), missing: count(`memories m WHERE ${LACKS_VECTOR}`) };
}

const lacking = ({ catalog }: StoreEngine, { tag }: Model, condition: string, ...values: unknown[]): MemoryEntry[] =>
  catalog.memories({ isolated: false }, `${LACKS_VECTOR} AND ${condition}`, tag, ...values);

async function embedAll(engine: StoreEngine, model: Model, entries: MemoryEntry[]): Promise<number> {
  const made = [];
  for (const entry of entries) {
    const memory = verifiedMemory(engine, entry);
    if (memory) made.push({ entry, bytes: quantise(await model.embed(textOf(memory))) });
  }
  engine.catalog.db.loadExtension(model.vectorExtension);
  return made.length > 0 ? saveVectors(engine.catalog.db, model.tag, made) : 0;
}

/** For use inside a read. */
export function embedNewest(engine: StoreEngine, model: Model): Promise<number> {
  return embedAll(
    engine,
    model,
    lacking(engine, model, `m.doc > (SELECT max(doc) FROM memories) - ${EMBEDDED_BY_RECALL}`),
  );
}

/** Newest first. Each batch is saved by itself and is yielded as a count, so the caller may stop at any point. */
export async function* embedMissing(engine: StoreEngine, model: Model): AsyncGenerator<number> {
  for (let before: number | undefined = Number.MAX_SAFE_INTEGER; before !== undefined; ) {
    yield await engine.read(() => {
      const batch = lacking(engine, model, `m.doc < ? ORDER BY m.doc DESC LIMIT ${BATCH}`, before);
      before = batch.at(-1)?.doc;
      return embedAll(engine, model, batch);
    });
  }
}
