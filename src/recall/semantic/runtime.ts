import { createRequire } from "node:module";
import { join } from "node:path";

interface Session {
  inputNames: string[];
  run(inputs: Record<string, unknown>): Promise<Record<string, { data: Float32Array }>>;
}

export interface Tokenizer {
  encode(
    text: string,
    options: { text_pair: string | null; return_token_type_ids: true },
  ): { ids: number[]; token_type_ids: number[] };
}

/** The parts that Kedge uses of the packages that `kedge model install` fetches. */
export interface Runtime {
  InferenceSession: { create(file: string, options: object): Promise<Session> };
  Tensor: new (type: "int64", data: BigInt64Array, shape: number[]) => unknown;
  Tokenizer: new (vocabulary: unknown, config: unknown) => Tokenizer;
  /** The SQLite extension that measures distances with SIMD. */
  vectorExtension: string;
}

/** Loaded once: a second copy of onnxruntime, even from another folder, aborts the process. */
let onnx: Pick<Runtime, "InferenceSession" | "Tensor"> | undefined;

export function loadRuntime(folder: string): Runtime {
  const load = createRequire(join(folder, "package.json"));
  onnx ??= load("onnxruntime-node") as Runtime;
  const { InferenceSession, Tensor } = onnx;
  const { Tokenizer } = load("@huggingface/tokenizers");
  return { InferenceSession, Tensor, Tokenizer, vectorExtension: load("sqlite-vec").getLoadablePath() };
}
