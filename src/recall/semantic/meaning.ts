import type { Scope, StoreEngine } from "../../store/index.ts";
import { embedNewest } from "./fill.ts";
import type { Model } from "./load-model.ts";
import { LEAST_COSINE } from "./prompt-meaning.ts";
import { nearest, quantise, similarities } from "./vectors.ts";

/** How close memories are to one query. */
export interface Meaning {
  /** The memories that are close enough to be found by meaning alone, closest first. */
  close: number[];
  /** Each memory's cosine to the query. A memory that has no vector yet is left out. */
  cosines(docs: number[]): Map<number, number>;
}

export async function meaningOf(engine: StoreEngine, model: Model, text: string, scope: Scope): Promise<Meaning> {
  await embedNewest(engine, model);
  const query = quantise(await model.embed(text));
  const { db } = engine.catalog;
  return {
    close: nearest(db, model.tag, query, scope).flatMap(([doc, cosine]) => (cosine >= LEAST_COSINE ? doc : [])),
    cosines: (docs) => similarities(db, model.tag, query, docs),
  };
}
