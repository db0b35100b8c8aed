// Runs a recall: exact ids and keys first, then ranked matches, in rounds that search ever wider.
import type { Database } from "../platform/sqlite/database.ts";
import type { MemoryEntry, MemoryFilter, Scope, StoreEngine } from "../store/index.ts";
import { type Ranked, scoreWords } from "./rank/bm25.ts";
import { inContext } from "./rank/conversation.ts";
import { byBm25, byDocs, byPeriod } from "./rank/fetch-candidates.ts";
import type { Question } from "./rank/query.ts";
import { affordable, bestFirst, type Effort, rank } from "./rank/rank.ts";
import { combine, isRelevant, type Scored, total } from "./rank/signals.ts";
import type { RankingContext } from "./rank/tie-breakers.ts";
import type { Ranking } from "./rank/why.ts";
import type { Meaning } from "./semantic/meaning.ts";

const FIRST_EFFORT: Effort = { candidates: 100, postings: 8000 };
const WIDENING = 8;
/** More than all other signals can add up to. */
const NAMED: Ranking = { name: 10 };

export interface Match {
  entry: MemoryEntry;
  score: number;
  why: Ranking;
}

/** What ranks a match besides its words. */
interface ExtraSignals extends RankingContext {
  meaning?: Meaning | undefined;
}

/** What was written in the period that a query names, which its words alone may rank too low to be seen. */
function dated(db: Database, query: Question, scope: Scope, { candidates, postings }: Effort): Ranked[] {
  if (query.period.length === 0) return [];
  const terms = affordable(query, postings);
  const limit = candidates / 5;
  const matching = terms.length > 0 ? byBm25(db, terms, scope, limit, query.period) : [];
  const found = matching.length > 0 ? matching : byPeriod(db, query.period, scope, limit);
  return found.map((candidate) => scoreWords(query, candidate));
}

function score(
  db: Database,
  query: Question,
  scope: Scope,
  effort: Effort,
  { meaning, ...rankingContext }: ExtraSignals,
): { scored: Scored[]; isAll: boolean } {
  const { ranked, isAll } = rank(db, query, scope, effort);
  const close = new Set(meaning?.close.slice(0, effort.candidates / 2));
  const byMeaning =
    close.size > 0 ? byDocs(db, [...close], scope).map((candidate) => scoreWords(query, candidate)) : [];
  const matches = new Map<number, Ranked>();
  for (const match of dated(db, query, scope, effort).concat(ranked, byMeaning)) matches.set(match.doc, match);
  const read = inContext(db, query, scope, [...matches.values()]);
  const scored = combine(query, read, rankingContext, meaning?.cosines(read.map(({ own }) => own.doc)));
  return {
    scored: scored.filter((match) => isRelevant(match) || close.has(match.doc)).sort(bestFirst),
    isAll: isAll && close.size === (meaning?.close.length ?? 0),
  };
}

/** Matches, best first. It searches wider only while the caller keeps asking for more. */
export function* search(
  { catalog }: StoreEngine,
  text: string,
  query: Question,
  scope: Scope,
  signals: ExtraSignals,
): Generator<Match> {
  const seen = new Set<number>();
  function* unseen(why: Ranking, filter: MemoryFilter): Generator<Match> {
    for (const entry of catalog.memories(scope, { ...filter, status: "active" })) {
      if (seen.has(entry.doc)) continue;
      seen.add(entry.doc);
      yield { entry, score: total(why), why };
    }
  }

  const name = text.trim();
  yield* unseen(NAMED, { idOrKey: name });
  for (let effort = FIRST_EFFORT, isDone = false; !isDone; ) {
    const { scored, isAll } = score(catalog.db, query, scope, effort, signals);
    for (const { doc, why } of scored) if (!seen.has(doc)) yield* unseen(why, { doc });
    effort = { candidates: effort.candidates * WIDENING, postings: effort.postings * WIDENING };
    isDone = isAll;
  }
  yield* unseen({ name: 0 }, { session: name });
}
