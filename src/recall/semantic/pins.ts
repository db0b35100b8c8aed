// The exact bytes of the default models, and the check that a model's files are the ones that were installed.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { sha256Hex } from "../../platform/hash.ts";
import { type Checksums, type Installed, MODEL_FILES, type Role } from "./installed.ts";

interface Pin {
  repository: string;
  /** A commit of the repository. */
  revision: string;
  /** Where the repository keeps `model.onnx`. */
  weights: string;
  sha256: Checksums;
}

/** docs/benchmarks.md says why these. Both are under the Apache 2.0 licence. */
export const DEFAULT_MODELS: Record<Role, Pin> = {
  embedder: {
    repository: "Xenova/all-MiniLM-L6-v2",
    revision: "751bff37182d3f1213fa05d7196b954e230abad9",
    weights: "onnx/model_quantized.onnx",
    sha256: {
      "model.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
      "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
      "tokenizer_config.json": "9261e7d79b44c8195c1cada2b453e55b00aeb81e907a6664974b4d7776172ab3",
    },
  },
  reranker: {
    repository: "cross-encoder/ms-marco-MiniLM-L6-v2",
    revision: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    weights: "onnx/model_quint8_avx2.onnx",
    sha256: {
      "model.onnx": "c80a8b34256ea453093d612e3ac48d3d965a0c0a48c7906709af8b8e28461bf9",
      "tokenizer.json": "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66",
      "tokenizer_config.json": "a5c2e5a7b1a29a0702cd28c08a399b5ecc110c263009d17f7e3b415f25905fd8",
    },
  },
};

export const checksumsIn = (folder: string): Checksums =>
  Object.fromEntries(MODEL_FILES.map((name) => [name, sha256Hex(readFileSync(join(folder, name)))])) as Checksums;

/** The receipts of 0.1.0 have no checksums. Its download is held to the pins, and a folder's embedder to its tag. */
function expectedOf({ name, tag, sha256 }: Installed, role: Role): Partial<Checksums> {
  if (sha256?.[role]) return sha256[role];
  if (name === DEFAULT_MODELS.embedder.repository) return DEFAULT_MODELS[role].sha256;
  return role === "embedder" ? { "model.onnx": tag } : {};
}

/** Throws if a file of this role is not the one that the receipt records. */
export function checkModelFiles(models: string, installed: Installed, role: Role): void {
  const [found, expected] = [checksumsIn(join(models, role)), expectedOf(installed, role)];
  const changed = MODEL_FILES.find((name) => !found[name].startsWith(expected[name] ?? ""));
  if (changed) throw new Error(`${role}/${changed} does not have its checksum`);
}
