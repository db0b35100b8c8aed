import type { MemoryEntry } from "../store/catalog.ts";
import type { Scope } from "../store/scope.ts";
import type { Storage } from "../store/storage.ts";
import type { Ranked } from "./bm25.ts";
import type { Query } from "./query.ts";
import { bestFirst, type Effort, rank } from "./rank.ts";
import { total } from "./signals.ts";
import { type Circumstances, tieBreaker } from "./ties.ts";

const HOOK_EFFORT: Effort = { candidates: 24, postings: 3000, rough: true };

/** As stems. Programmers say these all day, however few of a small store's memories happen to hold them. */
const EVERYDAY = new Set(
  "run us make add get set new file code work need want chang fix check look go like try tri wai thing on".split(" "),
);

/** A runner-up this far behind the best is more likely noise than a second answer. */
const SHARE_OF_BEST = 0.6;

/**
 * Nobody asked for these, so a doubtful match costs more than a missed one. The longer the prompt and the memory,
 * the more words they share by chance, and the more they must share.
 */
function isStrong(query: Query, { matched, length }: Ranked): boolean {
  if (query.size === 0) return false;
  // In a small store every term looks common, so rarity is judged as if there were at least this many memories.
  const documents = Math.max(query.documents, 200);
  const rarity = matched.reduce(
    (sum, term) =>
      sum + Math.log(EVERYDAY.has(term.term) ? Math.min(4, documents / term.documents) : documents / term.documents),
    0,
  );
  if (matched.length < 2) return false;
  const chances = Math.log(query.size) * Math.log(Math.max(length, 16) / 4);
  const share = matched.length / Math.min(query.size, length);
  return share >= 0.6 ? rarity >= 3 : rarity >= 4 + 1.6 * chances;
}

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
