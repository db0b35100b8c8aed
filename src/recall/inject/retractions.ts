import { anchoredOf, HAS_ANCHORS } from "../../code/anchor-index.ts";
import type { VerdictCache } from "../../code/fresh/verdict-cache.ts";
import type { Reads, WatchedTree } from "../../code/tree/watched-tree.ts";
import { oneLine, shorten } from "../../model/text.ts";
import type { MemoryEntry, MemoryFilter, StoreEngine } from "../../store/index.ts";
import { defuse } from "./fence.ts";
import type { InjectionTarget, Offer } from "./pack.ts";

const MOST_AT_ONCE = 4;
/** A server may outlive many sessions. */
const MOST_KEPT = 5000;

/** What a server keeps from one hook to the next, so that a call costs only a look at the times of some files. */
interface Known {
  /** The memories by id, or null for one that cannot go stale. They hold while `storeKey` is the same. */
  entries: Map<string, MemoryEntry | null>;
  storeKey: string;
  /** What each memory that still held was judged by, by its hash. That holds while `treeKey` is the same. */
  held: Map<string, Reads>;
  treeKey: string | undefined;
}

const knownTo = new WeakMap<StoreEngine, Known>();

function stillKnown({ engine, scope }: InjectionTarget, tree: WatchedTree, cache: VerdictCache): Known {
  const storeKey = JSON.stringify([engine.catalog.version(), scope]);
  const { version } = cache;
  const treeKey = version && `${tree.top} ${tree.stamp} ${version}`;
  const last = knownTo.get(engine);
  const known = {
    ...{ storeKey, treeKey },
    entries: last?.storeKey === storeKey ? last.entries : new Map(),
    held: treeKey && last?.treeKey === treeKey && last.held.size < MOST_KEPT ? last.held : new Map(),
  };
  knownTo.set(engine, known);
  return known;
}

/** An episode says what happened, which later changes do not undo. A rule holds whatever the code does. */
const canGoStale = ({ kind }: MemoryEntry): boolean => kind !== "episode" && kind !== "preference";

/** Notices of the memories in the reader's context that have gone stale since they were put there. */
export function retractions(target: InjectionTarget, tree: WatchedTree, cache: VerdictCache): Offer[] {
  const { engine, scope, shown, judge } = target;
  const ids = shown.ids();
  if (ids.length === 0) return [];
  const { entries, held } = stillKnown(target, tree, cache);
  const unknown = ids.filter((id) => !entries.has(id));
  const anchored: MemoryFilter = { id: unknown, status: "active", ifActive: [HAS_ANCHORS] };
  const found = unknown.length > 0 ? engine.catalog.memories({ ...scope, acrossAgents: true }, anchored) : [];
  for (const id of unknown) entries.set(id, null);
  for (const entry of found.filter(canGoStale)) entries.set(entry.id, entry);

  const offers: Offer[] = [];
  for (const entry of ids.flatMap((id) => entries.get(id) ?? [])) {
    const before = held.get(entry.hash);
    if (before && tree.isUnchanged(before)) continue;
    const [verdict, reads] = tree.watch(() => judge.judge(anchoredOf(engine.catalog.db, entry.doc)));
    if (verdict.freshness !== "stale") held.set(entry.hash, reads);
    else {
      const news = `${verdict.unsettled ? "may now be" : "is now"} stale: ${shorten(oneLine(verdict.reason ?? ""), 200)}`;
      if (offers.push({ entry, line: `- [${entry.id}, shown earlier] ${defuse(news)}.` }) === MOST_AT_ONCE) break;
    }
  }
  return offers;
}
