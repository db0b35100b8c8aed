import { join } from "node:path";
import { KedgeError } from "../../model/errors.ts";
import { type Encoder, loadEncoder } from "./encoder.ts";
import { type Installed, modelsFolder, readInstalled, runtimeFolder } from "./installed.ts";
import { loadRuntime } from "./runtime.ts";

export interface Model extends Installed {
  vectorExtension: string;
  embed(text: string): Promise<Float32Array>;
  /** How well a text answers a query, as a logit. Absent without a reranker. */
  relevance: ((query: string, text: string) => Promise<number>) | undefined;
}

/** The sum of the tokens' vectors. Only its direction counts. */
async function embed(encode: Encoder, text: string): Promise<Float32Array> {
  const { output, tokens } = await encode(text);
  const sum = new Float32Array(output.length / tokens);
  for (let at = 0; at < output.length; at++) {
    sum[at % sum.length] = (sum[at % sum.length] ?? 0) + (output[at] ?? 0);
  }
  return sum;
}

export async function loadModel(models: string, installed: Installed): Promise<Model> {
  const runtime = loadRuntime(runtimeFolder(models));
  const embedder = await loadEncoder(runtime, join(models, "embedder"));
  const reranker = installed.reranker ? await loadEncoder(runtime, join(models, "reranker")) : undefined;
  return {
    ...installed,
    vectorExtension: runtime.vectorExtension,
    embed: (text) => embed(embedder, text),
    relevance: reranker && (async (query, text) => (await reranker(query, text)).output[0] ?? 0),
  };
}

/** One for all of a process's stores. */
let loaded: { key: string; model: Model } | undefined;

/** The model installed in this home, if there is one. A long-lived process notices an install or a removal. */
export async function installedModel(home: string): Promise<Model | undefined> {
  const models = modelsFolder(home);
  try {
    const installed = readInstalled(models);
    if (!installed) return undefined;
    const key = JSON.stringify([models, installed]);
    if (loaded?.key !== key) loaded = { key, model: await loadModel(models, installed) };
    return loaded.model;
  } catch (cause) {
    const message = `The model in ${models} cannot be loaded (${String(cause).split("\n")[0]}), so recall goes by words alone.`;
    throw new KedgeError("MODEL_BROKEN", message, "Run `kedge model install` again.", { cause });
  }
}
