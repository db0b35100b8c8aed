import { anchorsOf, HAS_ANCHORS } from "../../code/anchor-index.ts";
import { oneLine, shorten } from "../../model/text.ts";
import type { MemoryFilter } from "../../store/db/memory-filter.ts";
import { defuse } from "./fence.ts";
import type { InjectionTarget, Offer } from "./pack.ts";

const MOST_AT_ONCE = 4;

/** Word of the memories in the reader's context that have gone stale since they were put there. */
export function retractions({ engine, scope, shown, judge }: InjectionTarget): Offer[] {
  const ids = shown.ids();
  if (ids.length === 0) return [];
  const anchored: MemoryFilter = { id: ids, status: "active", ifActive: [HAS_ANCHORS] };
  const entries = engine.catalog.memories({ ...scope, acrossAgents: true }, anchored);
  const offers: Offer[] = [];
  for (const entry of entries) {
    // An episode says what happened, which later changes do not undo.
    // A rule holds whatever the code does.
    if (entry.kind === "episode" || entry.kind === "preference") continue;
    const { freshness, reason, unsettled } = judge.judge(anchorsOf(engine.catalog.db, entry.doc));
    if (freshness !== "stale") continue;
    const news = `${unsettled ? "may now be" : "is now"} stale: ${shorten(oneLine(reason ?? ""), 200)}`;
    if (offers.push({ entry, line: `- [${entry.id}, shown earlier] ${defuse(news)}.` }) === MOST_AT_ONCE) break;
  }
  return offers;
}
