import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Check, captureChecks } from "../doctor/checks.ts";
import { causesOf, checkOf, judge, type StoreState, stateOf } from "../doctor/examine.ts";
import { readManifest, surveyStore } from "../doctor/survey.ts";
import { isReadOnlyFailure, KedgeError } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import { inspectClients } from "../setup/clients.ts";
import { lookAtRest } from "../store/at-rest.ts";
import { keepVerdict } from "../store/freeze.ts";
import { checkManifest } from "../store/manifest.ts";
import { refuseIfOwnedByOther } from "../store/ownership.ts";
import type { Site } from "../store/site.ts";
import type { Database } from "../store/sqlite.ts";
import { Storage } from "../store/storage.ts";
import { readCaptureHealth } from "./capture.ts";
import { locateSite, type StoreLocation, type Surroundings, storeRoot, surroundingsOf } from "./locate.ts";
import { setupContext } from "./project.ts";

export interface Diagnosis {
  store: string;
  state: StoreState;
  checks: Check[];
}

export const isMadeByKedge = (root: string): boolean => "kedge" in (readManifest(root) ?? {});

/** The store that is meant. It may be damaged, or another tool's, but not from a newer Kedge. */
export function locateAnyStore(here: Surroundings): Site {
  const site = locateSite(here);
  const { root } = site;
  if (!["manifest.json", "HEAD", "audit"].some((name) => existsSync(join(root, name)))) {
    throw new KedgeError("STORE_ABSENT", `There is no store at ${root}.`, "Check the path.");
  }
  if (isMadeByKedge(root)) checkManifest(root);
  return site;
}

/** Why there is nothing to check. A store that was named and is missing is a mistake, not a reason. */
export function reasonToSkip(location: StoreLocation): string | undefined {
  const here = surroundingsOf(location);
  const root = storeRoot(here);
  if (!root) return "this project has no store";
  return here.named || existsSync(root) ? undefined : "this project's store is not on this machine";
}

function checkCapture(site: Site, here: Surroundings): Check[] {
  const clients = inspectClients(setupContext(here));
  // Its databases are never opened.
  const storage = new Storage(site, { followers: [] });
  return captureChecks(clients, readCaptureHealth(storage, here, clients));
}

/** Judges every invariant and writes nothing to the store. The verdict is kept beside it, for writes to heed. */
export async function diagnose(site: Site, here: Surroundings, openIndex?: Database): Promise<Diagnosis> {
  refuseIfOwnedByOther(site);
  const judged = await lookAtRest(site, LIMITS.lockWaitMs, () => judge({ ...surveyStore(site), openIndex }));
  const causes = causesOf(judged);
  const isOurs = isMadeByKedge(site.root);
  try {
    if (isOurs) keepVerdict(site, causes);
  } catch (error) {
    if (!isReadOnlyFailure(error)) throw error;
  }
  const checks = [...judged.map(checkOf), ...(isOurs ? checkCapture(site, here) : [])];
  return { store: site.root, state: stateOf(causes), checks };
}

/** Reading the index's file would drop the locks of this process's connection, so that connection is used. */
export async function diagnoseOpen({ site, catalog }: Storage, here: Surroundings): Promise<Diagnosis> {
  catalog.reopenIfReplaced();
  return diagnose(site, here, catalog.db);
}

export async function diagnoseStore(location: StoreLocation): Promise<Diagnosis> {
  const here = surroundingsOf(location);
  return diagnose(locateAnyStore(here), here);
}
