// Runs a recall: exact ids and keys first, then ranked matches, in rounds that search ever wider.
import { KINDS } from "../model/vocabulary.ts";
import type { MemoryEntry, MemoryFilter, Scope, StoreEngine } from "../store/index.ts";
import type { Period } from "./rank/period.ts";
import type { Question } from "./rank/query.ts";
import { type Effort, rank, type Signals } from "./rank/rank.ts";
import { type Ranking, total } from "./rank/why.ts";

const FIRST_EFFORT: Effort = { candidates: 100, postings: 8000, turns: 100 };
const WIDENING = 8;
/** More than all other signals can add up to. */
const NAMED: Ranking = { name: 10 };
/** For a query that asks only about a period. It is more than any match by words has. */
const IN_PERIOD: Ranking = { date: 5 };

export interface Match {
  entry: MemoryEntry;
  score: number;
  why: Ranking;
}

/** The work of a period, and then that of the days around it. Rules are no work, so they come only when asked for. */
function workOf({ named, around }: Period, scope: Scope): MemoryFilter[] {
  const kind = scope.kind ?? KINDS.filter((one) => one !== "preference");
  const work = { kind, first: { kind: ["episode", "decision"] } } as const;
  return [
    { ...work, createdIn: named, order: "newest" },
    { ...work, createdIn: around, order: "oldest" },
  ];
}

/** Matches, best first. It searches wider only while the caller keeps asking for more. */
export function* search(
  { catalog }: StoreEngine,
  text: string,
  query: Question,
  scope: Scope,
  signals: Signals,
): Generator<Match> {
  const seen = new Set<number>();
  function* unseen(why: Ranking, filter: MemoryFilter): Generator<Match> {
    for (const entry of catalog.memories(scope, { ...filter, status: "active" })) {
      if (seen.has(entry.doc)) continue;
      seen.add(entry.doc);
      yield { entry, score: total(why), why };
    }
  }
  function* periodsWork(why: Ranking): Generator<Match> {
    for (const filter of query.period ? workOf(query.period, scope) : []) yield* unseen(why, filter);
  }

  const name = text.trim();
  yield* unseen(NAMED, { idOrKey: name });
  if (query.isOnlyPeriod) yield* periodsWork(IN_PERIOD);
  let hasDatedMatch = query.isOnlyPeriod;
  for (let effort = FIRST_EFFORT, isDone = false; !isDone; ) {
    const { ranked, isAll } = rank(catalog.db, query, scope, effort, signals);
    hasDatedMatch ||= ranked.some(({ why }) => why.date);
    for (const { doc, why } of ranked) if (!seen.has(doc)) yield* unseen(why, { doc });
    const { candidates, postings, turns } = effort;
    effort = { candidates: candidates * WIDENING, postings: postings * WIDENING, turns: turns * WIDENING };
    isDone = isAll;
  }
  if (!hasDatedMatch) yield* periodsWork({ date: 0 });
  yield* unseen({ name: 0 }, { session: name });
}
