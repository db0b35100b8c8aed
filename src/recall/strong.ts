import type { MemoryEntry } from "../store/catalog.ts";
import type { Scope } from "../store/scope.ts";
import type { Storage } from "../store/storage.ts";
import { isStrong } from "./abstention.ts";
import type { Query } from "./query.ts";
import { bestFirst, type Effort, rank } from "./rank.ts";
import { total } from "./signals.ts";
import { type Circumstances, tieBreaker } from "./ties.ts";

const HOOK_EFFORT: Effort = { candidates: 24, postings: 2000, rough: true };

/** A runner-up this far behind the best is more likely noise than a second answer. */
const SHARE_OF_BEST = 0.6;

/** The matches that are good enough to inject unasked, best first. */
export function strongMatches(
  { catalog }: Storage,
  query: Query,
  scope: Scope,
  circumstances: () => Circumstances,
): MemoryEntry[] {
  const { ranked } = rank(catalog.db, query, scope, HOOK_EFFORT);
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
