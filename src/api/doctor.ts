import { type Check, captureChecks } from "../doctor/checks.ts";
import { inspectClients } from "../setup/clients.ts";
import { faultError } from "../store/inspect-ledger.ts";
import type { Storage } from "../store/storage.ts";
import { readCaptureHealth } from "./capture.ts";
import type { Surroundings } from "./locate.ts";
import { setupContext } from "./project.ts";

export interface Diagnosis {
  state: "READY" | "FROZEN_RECOVERABLE" | "FROZEN_HUMAN";
  checks: Check[];
}

export function diagnose(storage: Storage, here: Surroundings): Diagnosis {
  const { fault } = storage.witness;
  const findings = (fault ? [faultError(fault)] : []).map(({ message, remedy }) => ({ message, remedy }));
  const ledger: Check = {
    id: "ledger-link-invariant",
    level: "error",
    explanation: "The ledger is one unbroken chain.",
    ok: !fault,
    findings,
  };
  const clients = inspectClients(setupContext(here));
  const checks = [ledger, ...captureChecks(clients, readCaptureHealth(storage, here, clients))];
  return { state: fault ? "FROZEN_HUMAN" : "READY", checks };
}
