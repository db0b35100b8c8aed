import { type Approval, type Repair, rehearseRepair, repairOutsideStore, repairOwnStore } from "../../doctor/repair.ts";
import { planRepair } from "../../doctor/repair-plan.ts";
import { surveyStore } from "../../doctor/survey.ts";
import { withEngine } from "../../doctor/with-engine.ts";
import { type Caller, ownerOnly } from "../../model/caller.ts";
import { KedgeError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import { createRedactor, type Redactor } from "../../model/redaction/redact.ts";
import type { RepairInput } from "../../model/schemas/memory.ts";
import { oneLine } from "../../model/text.ts";
import { readSettings, type StorePaths } from "../../store/home/index.ts";
import { noWitness, readWitness } from "../../store/maintenance.ts";
import { environmentOf, type StoreLocation } from "../locate.ts";
import { type Diagnosis, diagnose, isMadeByKedge, locateAnyStore } from "./doctor.ts";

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

async function repair(storePaths: StorePaths, { digest, reason = "", dryRun }: RepairInput): Promise<Repair> {
  const redact = createRedactor(readSettings(storePaths.home, storePaths).redact);
  const approval = digest === undefined ? undefined : approvalOf(digest, reason, redact);
  const isOurs = isMadeByKedge(storePaths.root);
  const witness = readWitness(storePaths.witness);
  if (isOurs && !witness) throw noWitness(storePaths.root);
  // Recover an unfinished commit first, or recovery would change the plan between showing it and applying it.
  if (isOurs && witness?.intent && !dryRun) await withEngine(storePaths, (engine) => engine.read(() => {}));
  if (!approval) return { plan: planRepair(surveyStore(storePaths), redact), seq: null };
  if (dryRun) return rehearseRepair(surveyStore(storePaths), redact, approval);
  if (!isOurs) return repairOutsideStore(storePaths, redact, approval);
  return withEngine(storePaths, (engine) => repairOwnStore(engine, approval));
}

/** Shows the plan, or applies the one that was approved, and then takes the store's `diagnosis`. */
export async function repairAt(
  storePaths: StorePaths,
  caller: Caller,
  request: RepairInput,
  diagnosis: () => Promise<Diagnosis>,
): Promise<Repaired> {
  ownerOnly(caller, "repair a store");
  const done = await repair(storePaths, request);
  return { ...(await diagnosis()), ...done, applied: done.seq !== null && !request.dryRun };
}

/** For any BRAIN store, even one that cannot be opened. */
export async function repairStore(location: StoreLocation, caller: Caller, request: RepairInput): Promise<Repaired> {
  const here = environmentOf(location);
  const storePaths = locateAnyStore(here);
  return repairAt(storePaths, caller, request, () => diagnose(storePaths, here));
}
