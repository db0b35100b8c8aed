import { type Approval, type Repair, rehearseRepair, repairOutsideStore, repairOwnStore } from "../doctor/repair.ts";
import { planRepair } from "../doctor/repair-plan.ts";
import { surveyStore } from "../doctor/survey.ts";
import { type Caller, ownerOnly } from "../model/caller.ts";
import { KedgeError } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import { createRedactor, type Redactor } from "../model/redaction/redact.ts";
import type { RepairInput } from "../model/schemas.ts";
import { oneLine } from "../model/text.ts";
import { readSettings } from "../store/settings.ts";
import type { Site } from "../store/site.ts";
import { noWitness } from "../store/storage.ts";
import { readWitness } from "../store/witness.ts";
import { type Diagnosis, diagnose, isMadeByKedge, locateAnyStore } from "./doctor.ts";
import { type StoreLocation, surroundingsOf } from "./locate.ts";
import { withStorage } from "./with-storage.ts";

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

async function repair(site: Site, { digest, reason = "", dryRun }: RepairInput): Promise<Repair> {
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

/** Shows the plan, or applies the one that was approved, and then takes the store's `diagnosis`. */
export async function repairSite(
  site: Site,
  caller: Caller,
  request: RepairInput,
  diagnosis: () => Promise<Diagnosis>,
): Promise<Repaired> {
  ownerOnly(caller, "repair a store");
  const done = await repair(site, request);
  return { ...(await diagnosis()), ...done, applied: done.seq !== null && !request.dryRun };
}

/** For any BRAIN store, even one that cannot be opened. */
export async function repairStore(location: StoreLocation, caller: Caller, request: RepairInput): Promise<Repaired> {
  const here = surroundingsOf(location);
  const site = locateAnyStore(here);
  return repairSite(site, caller, request, () => diagnose(site, here));
}
