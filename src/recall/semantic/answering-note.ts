// Finds the note that answers a question in other words. `npm run bench:abstention -- --model` shows what it gives.
import { KINDS } from "../../model/vocabulary.ts";
import type { Scope, StoreEngine } from "../../store/index.ts";
import type { Model } from "./load-model.ts";
import { cosine, LEAST_COSINE } from "./prompt-meaning.ts";
import { nearest, quantise } from "./vectors.ts";

/** The answer must be this close, and lead the next best by this much. */
const ANSWER = { cosine: 0.4, lead: 0.15 };

/** One short sentence, in the language that the model knows. */
const QUESTION = /^(?:how|what|where|which|why|who|when|do we|is there|are there)\b(?:[^.?!\n]|\.\S){1,120}\??$/i;

/**
 * An answer must lead these too. They are close to any vague prompt, and to every prompt for a model whose cosines are
 * all high, in a store that has no other note to compare with.
 */
const ROUTINE = ["Commit the changes.", "Add tests for this.", "Update the documentation.", "Why does it fail?"];
const routineVectors = new WeakMap<Model["embed"], Buffer[]>();

/** An order or a remark comes as close to some note by chance as a question does to its answer. */
export const isShortQuestion = (prompt: string): boolean => QUESTION.test(prompt.trim());

async function closenessOfRoutine({ embed }: Model, question: Buffer): Promise<number> {
  const vectors = routineVectors.get(embed) ?? (await Promise.all(ROUTINE.map((text) => embed(text).then(quantise))));
  routineVectors.set(embed, vectors);
  return Math.max(...vectors.map((vector) => cosine(vector, question)));
}

/** The note's id. Episodes are left out: the closest is mostly a like request, which answers nothing. */
export async function answeringNote(
  { catalog }: StoreEngine,
  model: Model,
  question: Buffer,
  scope: Scope,
): Promise<string | undefined> {
  catalog.db.loadExtension(model.vectorExtension);
  const close = nearest(catalog.db, model.tag, question, scope).filter(([, value]) => value >= LEAST_COSINE);
  const kind = KINDS.filter((one) => one !== "episode");
  const notes = [];
  for (const [doc, value] of close) {
    const entry = catalog.memory(scope, { doc, kind, status: "active" });
    if (entry && notes.push({ id: entry.id, cosine: value }) === 2) break;
  }
  const [best, next] = notes;
  if (!best || best.cosine < ANSWER.cosine) return undefined;
  const rival = Math.max(next?.cosine ?? 0, await closenessOfRoutine(model, question));
  return best.cosine - rival >= ANSWER.lead ? best.id : undefined;
}
