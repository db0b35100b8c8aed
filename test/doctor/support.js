import { rmSync } from "node:fs";
import { diagnoseStore } from "../../src/api/upkeep/doctor.ts";
import { repairStore } from "../../src/api/upkeep/repair.ts";
import { alter, storeWith } from "../store/support.js";

export const OWNER = { origin: "owner" };

export const diagnose = (storePaths) => diagnoseStore({ ...storePaths.location, env: { HOME: storePaths.dir } });
export const repair = (storePaths, request = {}, caller = OWNER) =>
  repairStore({ ...storePaths.location, env: { HOME: storePaths.dir } }, caller, request);

export async function approveRepair(storePaths) {
  const { plan } = await repair(storePaths);
  return repair(storePaths, { digest: plan.digest, reason: "Tidy up" });
}

/** Scratch stores lie on a temporary path, which is a finding of its own. */
export const failing = ({ checks }) =>
  checks.filter(({ ok, id }) => !ok && id !== "layout-no-sandbox-path").map(({ id }) => id);

/** A closed store with two memories, a row each. */
export async function closedStore() {
  const { storePaths, store, ids } = await storeWith("Deploys run on Fridays.", "The cache lives in Redis.");
  const { file } = await store.show(ids[0]);
  await store.close();
  return { storePaths, ids, file };
}

/** Makes it a store that some other tool wrote. */
export function disown(storePaths) {
  alter(`${storePaths.root}/manifest.json`, () => '{"version":2}');
  rmSync(storePaths.witness);
}
