// Counts for the page's dashboard. They come from the index, less the memories whose files were changed outside Kedge.

import { basename } from "node:path";
import { anchoredDocs } from "../../code/anchor-index.ts";
import { DAY_MS, isoTime } from "../../model/dates.ts";
import type { ActivityInput } from "../../model/schemas/browse.ts";
import { FRESHNESSES, type Freshness, STATUSES, type Status } from "../../model/vocabulary.ts";
import { uncapturedPaths } from "../../review/uncaptured.ts";
import { type MemoryCount, SERVED, type StoreEngine } from "../../store/index.ts";
import { withState } from "../capture.ts";
import type { Environment } from "../locate.ts";
import { judgeBriefly } from "../memories/check.ts";
import type { Request } from "../request.ts";

const DEFAULT_DAYS = 30;

export interface Overview {
  /** The project's folder name. */
  project: string | null;
  /** The ledger's last row. */
  seq: number;
  /** A memory whose file was changed outside Kedge counts as withheld, captured or not. */
  counts: Record<Status, number>;
  /** How many outside changes wait, captured or not. */
  changes: number;
  /** The same for the personal store, which is reviewed apart. */
  personal_changes?: number | undefined;
  /** How many rules have a guard that waits in the inbox. */
  waiting_guards: number;
}

export interface Activity {
  /** Oldest first, with the quiet days. The injection log goes back 30 days. */
  days: { date: string; created: number; changed: number; injected: number }[];
}

export interface FreshnessReport {
  /** Of the active memories. */
  counts: Record<Freshness, number>;
  /** False if time ran out, and some that are `unknown` were not judged. The next call goes further. */
  complete: boolean;
}

const zeroes = <Key extends string>(keys: readonly Key[]) =>
  Object.fromEntries(keys.map((key) => [key, 0])) as Record<Key, number>;

const counted = new WeakMap<StoreEngine, { chain: string; groups: MemoryCount[] }>();

/** Cached, because the page polls and only a new ledger row can change the counts. */
function groupsOf(engine: StoreEngine): MemoryCount[] {
  const { chain } = engine.catalog.progress().tip;
  const last = counted.get(engine);
  if (last?.chain === chain) return last.groups;
  const groups = engine.catalog.countByStatus();
  counted.set(engine, { chain, groups });
  return groups;
}

/** Corrections to the counts, which move the memories at these paths from their recorded status to quarantined. */
function withholding({ catalog }: StoreEngine, paths: string[]): MemoryCount[] {
  const status = STATUSES.filter((other) => other !== "forgotten");
  return catalog.countByStatus({ path: paths, status }).flatMap((group): MemoryCount[] => [
    { ...group, count: -group.count },
    { ...group, status: "quarantined" },
  ]);
}

/** Adds the groups to an overview's counts. */
export function withGroups(overview: Overview, groups: MemoryCount[]): Overview {
  const counts = { ...overview.counts };
  for (const { status, count } of groups) counts[status] += count;
  return { ...overview, counts };
}

/** With `rescan` it reads every file. Otherwise a change in a large store is noticed only after some calls. */
export function readOverview(engine: StoreEngine, here: Environment, rescan = false): Overview {
  const changed = uncapturedPaths(engine, rescan);
  const overview = {
    project: here.code ? basename(here.code.top) : null,
    seq: engine.witness.tip.seq,
    counts: zeroes(STATUSES),
    changes: engine.catalog.reviews.countPending() + changed.length,
    waiting_guards: engine.catalog.count(SERVED, { has: "proposed_guard" }),
  };
  return withGroups(overview, [...groupsOf(engine), ...(changed.length > 0 ? withholding(engine, changed) : [])]);
}

export function readActivity(engine: StoreEngine, input: ActivityInput): Activity {
  const { days = DEFAULT_DAYS, utc_offset_minutes = 0 } = input;
  const offsetMs = utc_offset_minutes * 60_000;
  const firstDay = Math.floor((Date.now() + offsetMs) / DAY_MS) - days + 1;
  const since = firstDay * DAY_MS - offsetMs;
  const day = `CAST((at_ms - :since) / ${DAY_MS} AS INTEGER) AS day`;
  const written = engine.catalog.changesByDay(since);
  const shown = withState(engine, (state) =>
    state.all<{ day: number; injected: number }>(
      `SELECT ${day}, count(*) AS injected FROM injections WHERE at_ms >= :since AND occasion <> 'reply' GROUP BY day`,
      { since },
    ),
  );
  return {
    days: Array.from({ length: days }, (_, index) => {
      const { created = 0, changed = 0 } = written.find(({ day }) => day === index) ?? {};
      const { injected = 0 } = shown.find(({ day }) => day === index) ?? {};
      return { date: isoTime((firstDay + index) * DAY_MS).slice(0, 10), created, changed, injected };
    }),
  };
}

export async function readFreshness(request: Request): Promise<FreshnessReport> {
  const { verdicts, isComplete } = await judgeBriefly(request);
  const counts = zeroes(FRESHNESSES);
  const changed = new Set(uncapturedPaths(request.engine));
  const { catalog } = request.engine;
  const anchored = anchoredDocs(catalog.db);
  for (const { doc, path } of catalog.summaries(["doc", "path"], { status: "active" })) {
    if (changed.has(path)) continue;
    const unjudged = isComplete ? "fresh" : "unknown";
    const freshness = anchored.has(doc) ? (verdicts.get(doc)?.freshness ?? unjudged) : "unanchored";
    counts[freshness]++;
  }
  return { counts, complete: isComplete || !request.workspace.hasCode };
}
