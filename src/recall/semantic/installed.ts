import { statSync } from "node:fs";
import { join } from "node:path";
import { readIfPresent } from "../../platform/durable.ts";

/** The embedder turns one text into a vector. The reranker reads a query and a text together. */
export type Role = "embedder" | "reranker";

export const MODEL_FILES = ["model.onnx", "tokenizer.json", "tokenizer_config.json"] as const;

/** The SHA-256 of each of a model's files. */
export type Checksums = Record<(typeof MODEL_FILES)[number], string>;

/** What `kedge model install` left. It is written last, so an install that was cut short has none. */
export interface Installed {
  name: string;
  /** From the embedder's bytes. Vectors with another tag are not comparable, and count as missing. */
  tag: string;
  reranker: boolean;
  sha256?: Partial<Record<Role, Checksums>>;
}

export const modelsFolder = (home: string): string => join(home, "models");
export const runtimeFolder = (models: string): string => join(models, "runtime");
export const receiptFile = (models: string): string => join(models, "installed.json");

/** A recall embeds this many of the newest memories, so that one is found by its meaning right after it is saved. */
export const EMBEDDED_BY_RECALL = 8;

export const installedMs = (home: string): number | undefined =>
  statSync(receiptFile(modelsFolder(home)), { throwIfNoEntry: false })?.mtimeMs;

export function readInstalled(models: string): Installed | undefined {
  const receipt = readIfPresent(receiptFile(models));
  return receipt && JSON.parse(receipt.toString());
}
