// Makes the vectors that memories lack.
import type { Memory } from "../../model/schemas/memory.ts";
import { hasOwnTitle } from "../../model/text.ts";
import {
  EVERYTHING,
  type MemoryEntry,
  type MemoryFilter,
  type StoreEngine,
  verifiedMemory,
} from "../../store/index.ts";
import { EMBEDDED_BY_RECALL } from "./installed.ts";
import type { Model } from "./load-model.ts";
import { hasNoVector, quantise, saveVectors, vectorCount } from "./vectors.ts";

const BATCH = 32;

/** A vector would give away much of a restricted memory. */
const lackingVector = ({ tag }: Model): MemoryFilter => ({
  status: "active",
  isRestricted: false,
  ifActive: [hasNoVector(tag)],
});

export const textOf = (memory: Memory): string =>
  hasOwnTitle(memory) ? `${memory.title}\n${memory.body}` : memory.body;

export function countVectors({ catalog }: StoreEngine, model: Model): { embedded: number; missing: number } {
  return { embedded: vectorCount(catalog.db, model.tag), missing: catalog.count(EVERYTHING, lackingVector(model)) };
}

async function embedAll(engine: StoreEngine, model: Model, entries: MemoryEntry[]): Promise<number> {
  const made = [];
  for (const entry of entries) {
    const memory = verifiedMemory(engine, entry);
    if (memory) made.push({ entry, bytes: quantise(await model.embed(textOf(memory))) });
  }
  engine.catalog.db.loadExtension(model.vectorExtension);
  return made.length > 0 ? saveVectors(engine.catalog, model.tag, made) : 0;
}

/** Embeds the few newest memories that have no vector. For use inside a read. */
export function embedNewest(engine: StoreEngine, model: Model): Promise<number> {
  const afterDoc = engine.catalog.lastDoc() - EMBEDDED_BY_RECALL;
  return embedAll(engine, model, engine.catalog.memories(EVERYTHING, { ...lackingVector(model), afterDoc }));
}

/** Newest first. Each batch is saved by itself and is yielded as a count, so the caller may stop at any point. */
export async function* embedMissing(engine: StoreEngine, model: Model): AsyncGenerator<number> {
  for (let before: number | undefined = Number.MAX_SAFE_INTEGER; before !== undefined; ) {
    yield await engine.read(() => {
      const batch = engine.catalog.memories(EVERYTHING, {
        ...lackingVector(model),
        beforeDoc: before,
        order: "last saved",
        limit: BATCH,
      });
      before = batch.at(-1)?.doc;
      return embedAll(engine, model, batch);
    });
  }
}
