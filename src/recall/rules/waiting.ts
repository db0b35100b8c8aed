// Tells the user, once for each, of the memories that wait for their review.
import { plural } from "../../model/text.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import { EVERY_AGENT, type MemoryEntry, SERVED } from "../../store/index.ts";
import { isNews } from "./notices.ts";
import type { RuleStore, WithPersonal } from "./rule-store.ts";

/** An import may leave thousands waiting, and a hook has no time to list them. */
const NEWEST = { order: "last saved", limit: 50 } as const;

const countIn = ({ engine: { catalog } }: RuleStore): number =>
  catalog.count(EVERY_AGENT, { status: "candidate" }) + catalog.count(SERVED, { has: "proposed_guard" });

const newestIn = ({ engine: { catalog } }: RuleStore): MemoryEntry[] => [
  ...catalog.memories(EVERY_AGENT, { status: "candidate", ...NEWEST }),
  ...catalog.memories(SERVED, { has: "proposed_guard", ...NEWEST }),
];

interface Stores extends RuleStore {
  state: Database;
  personal: WithPersonal;
}

export const countWaiting = (stores: Stores): number => countIn(stores) + (stores.personal(countIn) ?? 0);

/**
 * The line gives none of the memory's words: they may be a stranger's, and where a client shows no message the agent
 * passes it on. For use inside a read.
 */
export function takeWaitingNews(stores: Stores): string[] {
  const waiting = [...newestIn(stores), ...(stores.personal(newestIn) ?? [])];
  const [first] = waiting.filter(({ id, hash }) => isNews(stores.state, id, `waits ${hash}`));
  if (!first) return [];
  const count = countWaiting(stores);
  if (count > 1)
    return [`Kedge: ${plural(count, "memory", "memories")} now wait for your review. To decide: kedge inbox`];
  const what = first.status === "candidate" ? "a memory" : "a guard";
  return [`Kedge holds ${what} for your review. To read it: kedge inbox. To drop it: kedge inbox reject ${first.id}`];
}
