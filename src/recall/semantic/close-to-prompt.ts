import { storePathsOf } from "../../store/home/index.ts";
import { openEngine } from "../open-engine.ts";
import { installedModel } from "./load-model.ts";
import { meaningOf } from "./meaning.ts";

export interface PromptQuery {
  home: string;
  root: string;
  agent: string;
  text: string;
}

/** Each close memory's cosine to the prompt. Undefined where no model has answered. */
export type FindClose = (query: PromptQuery) => Promise<Map<number, number> | undefined>;

const MOST_CLOSE = 50;
const WAIT_MS = 100;

export const closeToPrompt: FindClose = async ({ home, root, agent, text }) => {
  const model = await installedModel(home);
  if (!model) return undefined;
  const engine = openEngine(storePathsOf(home, root), { waitMs: WAIT_MS });
  try {
    const scope = { reader: agent, isolated: engine.settings.isolate_agents };
    return await engine.read(async () => {
      const { close, cosines } = await meaningOf(engine, model, text, scope);
      return cosines(close.slice(0, MOST_CLOSE));
    });
  } finally {
    await engine.close();
  }
};
