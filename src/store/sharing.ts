import type { Memory } from "../model/schemas.ts";
import type { Settings } from "../model/settings.ts";
import type { Kind } from "../model/vocabulary.ts";

/** Kinds that say more about a session or a person than about the code. They leave only if they are named. */
export const PERSONAL_KINDS: Kind[] = ["episode", "person"];

/** Whether a new memory may leave this machine, if its writer did not say. */
export function isSharedByDefault(
  { share_kinds, share_captured }: Settings,
  { kind, origin, classification }: Pick<Memory, "kind" | "origin" | "classification">,
  replaced: Memory | undefined,
): boolean {
  if (classification === "restricted") return false;
  if (origin === "captured") return share_captured && (share_kinds.includes(kind) || !PERSONAL_KINDS.includes(kind));
  return replaced ? replaced.sync_class === "shareable" : share_kinds.includes(kind);
}
