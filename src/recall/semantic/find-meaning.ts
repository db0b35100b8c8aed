// Runs the model for a prompt hook, in the server's child.
import { storePathsOf } from "../../store/home/index.ts";
import type { Scope, StoreEngine } from "../../store/index.ts";
import { openEngine } from "../open-engine.ts";
import { answeringNote, isShortQuestion } from "./answering-note.ts";
import { embedNewest } from "./fill.ts";
import { installedModel, type Model } from "./load-model.ts";
import type { FindMeaning, PromptQuery } from "./prompt-meaning.ts";
import { quantise } from "./vectors.ts";

const WAIT_MS = 100;

/** A model that does not load is not tried again at every prompt. `status` reports it. */
let brokenInstall: number | undefined;

/** The hook decides who catches up with a store, so this never holds its lock for long. */
function refuseLongWork({ walk, index }: { walk: number; index: number }): void {
  if (walk + index > 0) throw new Error("The index is behind.");
}

async function inStore<Result>(
  { home, root, agent }: PromptQuery,
  model: Model,
  work?: (engine: StoreEngine, scope: Scope) => Promise<Result>,
): Promise<Result | undefined> {
  const engine = openEngine(storePathsOf(home, root), { waitMs: WAIT_MS, beforeLongWork: refuseLongWork });
  try {
    return await engine.read(async () => {
      await embedNewest(engine, model);
      return work?.(engine, { reader: agent, isolated: engine.settings.isolate_agents, view: "served" });
    });
  } finally {
    await engine.close();
  }
}

export const findMeaning: FindMeaning = async (query) => {
  const { home, installed_ms, text } = query;
  if (installed_ms === brokenInstall) return undefined;
  const model = await installedModel(home, { reranker: false }).catch(() => {
    brokenInstall = installed_ms;
  });
  if (!model) return undefined;
  const vector = quantise(await model.embed(text));
  if (isShortQuestion(text)) {
    const answer = await inStore(query, model, (engine, scope) => answeringNote(engine, model, vector, scope));
    return { tag: model.tag, vector, answer };
  }
  // The newest memories get their vectors once the answer has gone, in time for the next prompt.
  setImmediate(() => inStore(query, model).catch(() => {}));
  return { tag: model.tag, vector };
};
