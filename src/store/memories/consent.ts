import { ownerOnly } from "../../model/caller.ts";
import type { Memory } from "../../model/schemas/memory.ts";
import { randomHex } from "../../platform/hash.ts";
import { findStoreFile } from "../write/store-files.ts";
import type { MemoryPlan } from "./memory-plan.ts";

export const consentFile = (event: string): string => `meta/consent/${event}.md`;

/**
 * Puts the note that the format wants a personnel memory to cite, and gives the change that cites it.
 * The note names nobody, so a purge has nothing to erase there.
 */
export function planConsent(
  { engine, plan, caller, actor }: MemoryPlan,
  isGiven: boolean | undefined,
  memory?: Memory,
): Pick<Memory, "consent"> {
  if (!isGiven) return {};
  ownerOnly(caller, "record a person's consent");
  const consent_event = memory?.consent?.consent_event ?? `consent-${randomHex(8)}`;
  const path = consentFile(consent_event);
  if (!plan.file(path)?.live || !findStoreFile(engine.storePaths.root, path)) {
    const note = `At ${plan.now} the owner stated that the person agreed to the memory that cites this note.\n`;
    plan.put(actor, path, Buffer.from(note), { kind: "unknown" });
  }
  return memory?.consent ? {} : { consent: { has_consent: true, consent_event } };
}
