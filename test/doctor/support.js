import { rmSync } from "node:fs";
import { diagnoseStore } from "../../src/api/doctor.ts";
import { repairStore } from "../../src/api/repair.ts";
import { alter, storeWith } from "../store/support.js";

export const OWNER = { origin: "owner" };

export const diagnose = (site) => diagnoseStore({ ...site.location, env: { HOME: site.dir } });
export const repair = (site, request = {}, caller = OWNER) =>
  repairStore({ ...site.location, env: { HOME: site.dir } }, caller, request);

export async function approveRepair(site) {
  const { plan } = await repair(site);
  return repair(site, { digest: plan.digest, reason: "Tidy up" });
}

/** Scratch stores lie on a temporary path, which is a finding of its own. */
export const failing = ({ checks }) =>
  checks.filter(({ ok, id }) => !ok && id !== "layout-no-sandbox-path").map(({ id }) => id);

/** A closed store with two memories, a row each. */
export async function closedStore() {
  const { site, store, ids } = await storeWith("Deploys run on Fridays.", "The cache lives in Redis.");
  const { file } = await store.show(ids[0]);
  await store.close();
  return { site, ids, file };
}

/** Makes it a store that some other tool wrote. */
export function disown(site) {
  alter(`${site.root}/manifest.json`, () => '{"version":2}');
  rmSync(site.witness);
}
