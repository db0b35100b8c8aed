import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Check, captureChecks } from "../../doctor/checks.ts";
import { causesOf, checkOf, judge, type StoreState, stateOf } from "../../doctor/judge-invariants.ts";
import { readManifest, surveyStore } from "../../doctor/survey.ts";
import { isReadOnlyFailure, KedgeError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import { openEngine } from "../../recall/open-engine.ts";
import { tryClients } from "../../setup/inspect.ts";
import { checkManifest, refuseIfOwnedByOther, type StorePaths } from "../../store/home/index.ts";
import type { StoreEngine } from "../../store/index.ts";
import { checkBetweenWrites, keepVerdict } from "../../store/maintenance.ts";
import { readCaptureHealth } from "../capture.ts";
import { type Environment, environmentOf, locateStore, type StoreLocation, storeRoot } from "../locate.ts";
import { setupContext } from "../project.ts";

export interface Diagnosis {
  store: string;
  state: StoreState;
  checks: Check[];
}

export const isMadeByKedge = (root: string): boolean => "kedge" in (readManifest(root) ?? {});

/** Locates a store that may be damaged, or another tool's, but not one from a newer Kedge. */
export function locateAnyStore(here: Environment): StorePaths {
  const storePaths = locateStore(here);
  const { root } = storePaths;
  if (!["manifest.json", "HEAD", "audit"].some((name) => existsSync(join(root, name)))) {
    throw new KedgeError("STORE_ABSENT", `There is no store at ${root}.`, "Check the path.");
  }
  if (isMadeByKedge(root)) checkManifest(root);
  return storePaths;
}

/** Why there is nothing to check. A store that was named and is missing is a mistake, not a reason. */
export function reasonToSkip(location: StoreLocation): string | undefined {
  const here = environmentOf(location);
  const root = storeRoot(here);
  if (!root) return "this project has no store";
  return here.named || existsSync(root) ? undefined : "this project's store is not on this machine";
}

async function checkCapture(storePaths: StorePaths, here: Environment): Promise<Check[]> {
  const clients = await tryClients(setupContext(here));
  // Needs no closing, as the engine's databases are never opened.
  const engine = openEngine(storePaths);
  return captureChecks(clients, readCaptureHealth(engine, here, clients));
}

/**
 * Judges every invariant and writes nothing to the store. The verdict is saved beside it, and may freeze writes.
 * Without `here`, the clients are not checked.
 */
export async function diagnose(
  storePaths: StorePaths,
  here: Environment | undefined,
  openIndex?: Database,
): Promise<Diagnosis> {
  refuseIfOwnedByOther(storePaths);
  const judged = await checkBetweenWrites(storePaths, LIMITS.lockWaitMs, () =>
    judge({ ...surveyStore(storePaths), openIndex }),
  );
  const causes = causesOf(judged);
  const isOurs = isMadeByKedge(storePaths.root);
  try {
    if (isOurs) keepVerdict(storePaths, causes);
  } catch (error) {
    if (!isReadOnlyFailure(error)) throw error;
  }
  const checks = [...judged.map(checkOf), ...(isOurs && here ? await checkCapture(storePaths, here) : [])];
  return { store: storePaths.root, state: stateOf(causes), checks };
}

/** Reading the index's file would drop the locks of this process's connection, so that connection is used. */
export async function diagnoseOpen({ storePaths, catalog }: StoreEngine, here: Environment): Promise<Diagnosis> {
  catalog.reopenIfReplaced();
  return diagnose(storePaths, here, catalog.db);
}

export async function diagnoseStore(location: StoreLocation, { clients = true } = {}): Promise<Diagnosis> {
  const here = environmentOf(location);
  return diagnose(locateAnyStore(here), clients ? here : undefined);
}
