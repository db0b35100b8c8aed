import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { MODEL_FILES } from "./installed.ts";
import type { Runtime } from "./runtime.ts";

/** A text's subject shows in its first lines, and the cost grows faster than the length. */
const MOST_TOKENS = 128;
const MOST_CHARS = 8 * MOST_TOKENS;

// Threads that spin while they wait would take the processor from the agent.
const THREADS = {
  intraOpNumThreads: Math.min(availableParallelism(), 4),
  extra: { session: { intra_op: { allow_spinning: "0" } } },
};

/** Runs a BERT model on one text, or on a pair. One at a time, as a quantised model's output depends on its batch. */
export type Encoder = (text: string, pair?: string) => Promise<{ output: Float32Array; tokens: number }>;

/** Keeps the closing token. */
const truncate = (ids: number[]): number[] =>
  ids.length > MOST_TOKENS ? ids.toSpliced(MOST_TOKENS - 1, ids.length - MOST_TOKENS) : ids;

export async function loadEncoder(runtime: Runtime, folder: string): Promise<Encoder> {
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
