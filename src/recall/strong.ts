import type { MemoryEntry } from "../store/catalog.ts";
import type { Scope } from "../store/scope.ts";
import type { Storage } from "../store/storage.ts";
import { isStrong } from "./abstention.ts";
import type { Ranked } from "./bm25.ts";
import type { Query } from "./query.ts";
import { bestFirst, type Effort, rank } from "./rank.ts";
import { total } from "./signals.ts";
import { type Circumstances, tieBreaker } from "./ties.ts";

const HOOK_EFFORT: Effort = { candidates: 24, postings: 2000, rough: true };

/** A runner-up this far behind the best is more likely noise than a second answer. */
const SHARE_OF_BEST = 0.6;

export const rankForHook = ({ catalog }: Storage, query: Query, scope: Scope): Ranked[] =>
  rank(catalog.db, query, scope, HOOK_EFFORT).ranked;

/** The matches that are good enough to inject unasked, best first. */
export function strongMatches(
  storage: Storage,
  query: Query,
  scope: Scope,
  circumstances: () => Circumstances,
  ranked = rankForHook(storage, query, scope),
): MemoryEntry[] {
  const { catalog } = storage;
  const best = ranked[0]?.score ?? 0;
  const strong = ranked.filter((match) => match.score >= SHARE_OF_BEST * best && isStrong(query, match));
  const ties =
    strong.length > 1
      ? tieBreaker(
          circumstances(),
          strong.map(({ candidate }) => candidate),
        )
      : () => ({});
  return strong
    .map(({ doc, score, candidate }) => ({ doc, score: score / best + total(ties(candidate)) }))
    .sort(bestFirst)
    .flatMap(({ doc }) => catalog.memories(scope, "m.doc = ?", doc));
}
