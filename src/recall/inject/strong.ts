import type { MemoryEntry } from "../../store/db/catalog.ts";
import type { StoreEngine } from "../../store/engine.ts";
import type { Scope } from "../../store/memories/scope.ts";
import type { Ranked } from "../rank/bm25.ts";
import type { Query } from "../rank/query.ts";
import { bestFirst, type Effort, rank } from "../rank/rank.ts";
import { total } from "../rank/signals.ts";
import { type RankingContext, tieBreaker } from "../rank/ties.ts";
import { isStrong } from "./abstention.ts";

const HOOK_EFFORT: Effort = { candidates: 24, postings: 2000, rough: true };

/** A runner-up this far behind the best is more likely noise than a second answer. */
const SHARE_OF_BEST = 0.6;

export const rankForHook = ({ catalog }: StoreEngine, query: Query, scope: Scope): Ranked[] =>
  rank(catalog.db, query, scope, HOOK_EFFORT).ranked;

/** The matches that are good enough to inject unasked, best first. */
export function strongMatches(
  engine: StoreEngine,
  query: Query,
  scope: Scope,
  rankingContext: () => RankingContext,
  ranked = rankForHook(engine, query, scope),
): MemoryEntry[] {
  const { catalog } = engine;
  const best = ranked[0]?.score ?? 0;
  const strong = ranked.filter((match) => match.score >= SHARE_OF_BEST * best && isStrong(query, match));
  const ties =
    strong.length > 1
      ? tieBreaker(
          rankingContext(),
          strong.map(({ candidate }) => candidate),
        )
      : () => ({});
  return strong
    .map(({ doc, score, candidate }) => ({ doc, score: score / best + total(ties(candidate)) }))
    .sort(bestFirst)
    .flatMap(({ doc }) => catalog.memories(scope, { doc }));
}
