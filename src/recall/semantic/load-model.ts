// Loads the installed ONNX models, and runs them to embed a text or to score it against a query.
import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { KedgeError } from "../../model/errors.ts";
import { Database } from "../../platform/sqlite/database.ts";
import { type Installed, MODEL_FILES, modelsFolder, readInstalled, runtimeFolder } from "./installed.ts";
import { checkModelFiles } from "./pins.ts";
import { loadRuntime, type Runtime } from "./runtime.ts";

/** A text's subject shows in its first lines, and the cost grows faster than the length. */
const MOST_TOKENS = 128;
const MOST_CHARS = 8 * MOST_TOKENS;

// Threads that spin while they wait would take the processor from the agent.
const THREADS = {
  intraOpNumThreads: Math.min(availableParallelism(), 4),
  extra: { session: { intra_op: { allow_spinning: "0" } } },
};

/** Runs a BERT model on one text, or on a pair. One at a time, as a quantised model's output depends on its batch. */
type Encoder = (text: string, pair?: string) => Promise<{ output: Float32Array; tokens: number }>;

/** Cuts the tokens to the limit, but keeps the closing one. */
const truncate = (ids: number[]): number[] =>
  ids.length > MOST_TOKENS ? ids.toSpliced(MOST_TOKENS - 1, ids.length - MOST_TOKENS) : ids;

async function loadEncoder(runtime: Runtime, folder: string): Promise<Encoder> {
  const [model, ...settings] = MODEL_FILES;
  const [vocabulary, config] = settings.map((file) => JSON.parse(readFileSync(join(folder, file), "utf8")));
  const tokenizer = new runtime.Tokenizer(vocabulary, config);
  const session = await runtime.InferenceSession.create(join(folder, model), THREADS);
  return async (text, pair) => {
    const options = { text_pair: pair?.slice(0, MOST_CHARS) ?? null, return_token_type_ids: true } as const;
    const encoded = tokenizer.encode(text.slice(0, MOST_CHARS), options);
    const ids = truncate(encoded.ids);
    const inputs = {
      input_ids: ids,
      attention_mask: ids.map(() => 1),
      token_type_ids: truncate(encoded.token_type_ids),
    };
    const tensors = Object.entries(inputs)
      .filter(([name]) => session.inputNames.includes(name))
      .map(([name, values]) => [
        name,
        new runtime.Tensor("int64", BigInt64Array.from(values, BigInt), [1, ids.length]),
      ]);
    const [first] = Object.values(await session.run(Object.fromEntries(tensors)));
    return { output: first?.data ?? new Float32Array(), tokens: ids.length };
  };
}

export interface Model extends Installed {
  vectorExtension: string;
  embed(text: string): Promise<Float32Array>;
  /** How well a text answers a query, as a logit. Absent without a reranker. */
  relevance: ((query: string, text: string) => Promise<number>) | undefined;
  /** Why a reranker that was installed is not used. */
  rerankerFault?: string;
}

const firstLine = (cause: unknown): string => String(cause).split("\n")[0] ?? "";

/** The sum of the tokens' vectors. Only its direction counts. */
async function embed(encode: Encoder, text: string): Promise<Float32Array> {
  const { output, tokens } = await encode(text);
  const sum = new Float32Array(output.length / tokens);
  for (let at = 0; at < output.length; at++) {
    sum[at % sum.length] = (sum[at % sum.length] ?? 0) + (output[at] ?? 0);
  }
  return sum;
}

async function loadReranker(models: string, installed: Installed): Promise<Model["relevance"]> {
  checkModelFiles(models, installed, "reranker");
  const encode = await loadEncoder(loadRuntime(runtimeFolder(models)), join(models, "reranker"));
  if ((await encode("A question?", "An answer.")).output.length !== 1) throw new Error("it does not give one score");
  return async (query, text) => (await encode(query, text)).output[0] ?? 0;
}

/** Each part is run once, since a file that loads may be another kind of model. */
async function loadEmbedder(models: string, installed: Installed): Promise<Model> {
  if (!installed.name || !installed.tag) throw new Error("its receipt is incomplete");
  checkModelFiles(models, installed, "embedder");
  const runtime = loadRuntime(runtimeFolder(models));
  const { vectorExtension } = runtime;
  const trial = Database.copyInMemory();
  try {
    trial.loadExtension(vectorExtension);
  } finally {
    trial.close();
  }
  const embedder = await loadEncoder(runtime, join(models, "embedder"));
  const { length } = await embed(embedder, "A note.");
  if (length === 0 || length % 8 !== 0) throw new Error(`its vectors have ${length} dimensions, not 8 or a multiple`);
  return { ...installed, vectorExtension, embed: (text: string) => embed(embedder, text), relevance: undefined };
}

async function withReranker(models: string, model: Model): Promise<Model> {
  if (!model.reranker) return model;
  return loadReranker(models, model).then(
    (relevance) => ({ ...model, relevance }),
    (cause) => ({ ...model, reranker: false, rerankerFault: firstLine(cause) }),
  );
}

export const loadModel = async (models: string, installed: Installed): Promise<Model> =>
  withReranker(models, await loadEmbedder(models, installed));

/** One model serves all of a process's stores. */
let loaded: { key: string; embedder: Promise<Model>; whole?: Promise<Model> } | undefined;

/** The model installed in this home, if there is one. A long-lived process notices an install or a removal. */
export async function installedModel(home: string, { reranker = true } = {}): Promise<Model | undefined> {
  const models = modelsFolder(home);
  try {
    const installed = readInstalled(models);
    if (!installed) return undefined;
    const key = JSON.stringify([models, installed]);
    if (loaded?.key !== key) loaded = { key, embedder: loadEmbedder(models, installed) };
    if (!reranker) return await loaded.embedder;
    loaded.whole ??= loaded.embedder.then((model) => withReranker(models, model));
    return await loaded.whole;
  } catch (cause) {
    loaded = undefined;
    const message = `The model in ${models} cannot be loaded (${firstLine(cause)}), so recall goes by words alone.`;
    throw new KedgeError("MODEL_BROKEN", message, "Run `kedge model install` again.", { cause });
  }
}
