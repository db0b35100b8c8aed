// Installs and removes the optional embedding model, reports its state, and embeds the memories that lack a vector.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { ownerOnlyInShell } from "../../clients/agent-shell.ts";
import { KedgeError, toKedgeError } from "../../model/errors.ts";
import type { OnProgress } from "../../model/progress.ts";
import type { Stamp } from "../../recall/repo-index/stamp.ts";
import { countVectors, embedMissing } from "../../recall/semantic/fill.ts";
import type { ModelInstalled, ModelSource } from "../../recall/semantic/install-model.ts";
import * as setup from "../../recall/semantic/install-model.ts";
import { installedMs, modelsFolder } from "../../recall/semantic/installed.ts";
import { installedModel } from "../../recall/semantic/load-model.ts";
import type { StoreEngine } from "../../store/index.ts";
import { environmentOf, type StoreLocation } from "../locate.ts";
import { PROGRAM } from "../package-info.ts";

export type ModelStatus =
  | { state: "absent" }
  | { state: "broken"; message: string; remedy: string }
  | {
      state: "ready";
      name: string;
      reranker: boolean;
      reranker_fault?: string | undefined;
      embedded: number;
      missing: number;
    };

export interface Embedded {
  /** How many memories this call gave a vector. */
  embedded: number;
  /** How many still have none: the withheld, and those that a deadline left. */
  missing: number;
}

export interface EmbedOptions {
  onProgress?: OnProgress;
  dryRun?: boolean | undefined;
}

/** A model is code that every later recall runs, so choosing one is the owner's act. */
function ownersHome(location: StoreLocation, act: string): { home: string; env: NodeJS.ProcessEnv } {
  const { home, env } = environmentOf(location);
  ownerOnlyInShell(env, act);
  return { home, env };
}

/** Fetches the runtime and the models. From then on, recall in every store of this home also goes by meaning. */
export async function installModel(options: StoreLocation & ModelSource = {}): Promise<ModelInstalled> {
  const { home, env } = ownersHome(options, "install a model");
  const from = options.from && resolve(options.cwd ?? "", options.from);
  return setup
    .installModel(home, env, { ...options, from }, PROGRAM)
    .catch((error) => Promise.reject(toKedgeError(error)));
}

/** For the child process of `installModel`. */
export const faultInStagedModel = (location: StoreLocation): Promise<string> =>
  setup.faultInStaged(ownersHome(location, "install a model").home);

/** Returns whether a model was installed. */
export function removeModel(location: StoreLocation = {}): boolean {
  const { home } = ownersHome(location, "remove the model");
  const wasThere = existsSync(modelsFolder(home));
  setup.removeInstalled(home);
  return wasThere;
}

export async function modelStatus(engine: StoreEngine): Promise<ModelStatus> {
  try {
    const model = await installedModel(engine.storePaths.home);
    if (!model) return { state: "absent" };
    return {
      state: "ready",
      name: model.name,
      reranker: model.reranker,
      reranker_fault: model.rerankerFault,
      ...countVectors(engine, model),
    };
  } catch (error) {
    if (!(error instanceof KedgeError)) throw error;
    return { state: "broken", message: error.message, remedy: error.remedy };
  }
}

export async function embed(engine: StoreEngine, options: EmbedOptions, deadline = Infinity): Promise<Embedded> {
  const model = await installedModel(engine.storePaths.home);
  if (!model) throw new KedgeError("NOT_FOUND", "No model is installed.", "Run `kedge model install` first.");
  const countMissing = (): Promise<number> => engine.read(() => countVectors(engine, model).missing);
  const total = await countMissing();
  if (options.dryRun) return { embedded: 0, missing: total };
  let done = 0;
  for await (const count of embedMissing(engine, model)) {
    done += count;
    options.onProgress?.({ step: "Embedding", done, total });
    if (Date.now() > deadline) break;
  }
  return { embedded: done, missing: await countMissing() };
}

/** Does nothing without a working model. Gives what the next refresh need not embed, or nothing if time ran out. */
export async function embedInRefresh(engine: StoreEngine, deadline: number): Promise<Stamp["embedded"]> {
  const installed_ms = installedMs(engine.storePaths.home);
  const [rows, status] = await engine.read(async () => [engine.witness.tip.seq, await modelStatus(engine)] as const);
  if (status.state === "ready" && status.missing > 0) await embed(engine, {}, deadline);
  return installed_ms === undefined || Date.now() > deadline ? undefined : { installed_ms, rows };
}
