import { type Approval, type Repair, rehearseRepair, repairOutsideStore, repairOwnStore } from "../doctor/repair.ts";
import { planRepair } from "../doctor/repair-plan.ts";
import { surveyStore } from "../doctor/survey.ts";
import { type Caller, ownerOnly } from "../model/caller.ts";
import { KedgeError } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import { createRedactor, type Redactor } from "../model/redaction/redact.ts";
import { oneLine } from "../model/text.ts";
import { FOLLOWERS } from "../recall/followers.ts";
import { readSettings } from "../store/settings.ts";
import type { Site } from "../store/site.ts";
import { noWitness, Storage } from "../store/storage.ts";
import { readWitness } from "../store/witness.ts";
import { type Diagnosis, diagnose, isMadeByKedge, locateAnyStore } from "./doctor.ts";
import { type Location, surroundingsOf } from "./locate.ts";

export interface RepairRequest {
  /** The digest of the plan that the owner approves. Without it, the plan is only shown. */
  digest?: string | undefined;
  reason?: string | undefined;
  dryRun?: boolean | undefined;
}

export interface Repaired extends Repair, Diagnosis {
  applied: boolean;
}

function approvalOf(digest: string, reason: string, redact: Redactor): Approval {
  if (reason.trim() === "" || reason.length > LIMITS.reasonChars) {
    const message = `A repair needs a reason of at most ${LIMITS.reasonChars} characters, which goes on the ledger.`;
    throw new KedgeError("INVALID_INPUT", message, "Give one with --reason.");
  }
  return { digest, reason: redact(oneLine(redact(reason.toWellFormed()).text)).text };
}

async function withStorage<Result>(site: Site, work: (storage: Storage) => Promise<Result>): Promise<Result> {
  const storage = new Storage(site, { followers: FOLLOWERS });
  try {
    storage.migrate();
    return await work(storage);
  } finally {
    await storage.close();
  }
}

async function repair(site: Site, { digest, reason = "", dryRun }: RepairRequest): Promise<Repair> {
  const redact = createRedactor(readSettings(site.home, site).redact);
  const approval = digest === undefined ? undefined : approvalOf(digest, reason, redact);
  const isOurs = isMadeByKedge(site.root);
  const witness = readWitness(site.witness);
  if (isOurs && !witness) throw noWitness(site.root);
  // Or recovery would change the plan between showing it and applying it.
  if (isOurs && witness?.intent && !dryRun) await withStorage(site, (storage) => storage.read(() => {}));
  if (!approval) return { plan: planRepair(surveyStore(site), redact), seq: null };
  if (dryRun) return rehearseRepair(surveyStore(site), redact, approval);
  if (!isOurs) return repairOutsideStore(site, redact, approval);
  return withStorage(site, (storage) => repairOwnStore(storage, approval));
}

/** Shows the plan for any BRAIN store, or applies the one that was approved. */
export async function repairStore(location: Location, caller: Caller, request: RepairRequest): Promise<Repaired> {
  ownerOnly(caller, "repair a store");
  const here = surroundingsOf(location);
  const site = locateAnyStore(here);
  const done = await repair(site, request);
  return { ...(await diagnose(site, here)), ...done, applied: done.seq !== null && !request.dryRun };
}
