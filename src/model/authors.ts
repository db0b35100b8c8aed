import type { Memory } from "./schemas/memory.ts";
import { OWNER } from "./vocabulary.ts";

/**
 * A name as its words in lower case, each between spaces. An author is found where this form of theirs holds that of
 * what was asked, so "ann" finds "Ann Lee <ann@example.com>" and not "Joanna".
 */
export const nameWords = (name: string): string =>
  ` ${name.normalize().toLowerCase()} `.replace(/[^\p{L}\p{M}\p{N}]+/gu, " ");

/** Whose words a memory is: a git author's, a teammate's, the owner's or an agent's. An import may name none. */
export function authorOf({ published, extra, origin, agent }: Memory): string {
  if (origin === "team") return published?.author ?? extra?.shared_by ?? origin;
  if (origin === "owner" || (origin === "captured" && extra?.typed)) return OWNER;
  return agent === OWNER ? origin : agent;
}

/** Whether it is a teammate's on a hub, where a change reaches everyone. Accepting it as a rule changes only its origin. */
export const isTheTeams = ({ origin, extra, sync_class }: Pick<Memory, "origin" | "extra" | "sync_class">): boolean =>
  (origin === "team" || extra?.shared_by !== undefined) && sync_class === "shareable";
