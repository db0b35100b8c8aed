// Decides which search matches are good enough to inject although nobody asked for them.
import type { MemoryEntry, Scope, StoreEngine } from "../../store/index.ts";
import { EVERYDAY } from "../episodes/topic-terms.ts";
import type { Query, QueryTerm, Question } from "../rank/query.ts";
import { type Effort, type Ranked, rank } from "../rank/rank.ts";
import type { RankingContext } from "../rank/tie-breakers.ts";
import { cosinesTo, type PromptMeaning } from "../semantic/prompt-meaning.ts";

const EVERYDAY_RARITY = Math.log(4);

/** In a small store every term looks common, so rarity is judged as if there were at least this many memories. */
const LEAST_DOCUMENTS = 200;
const SHORT_TEXT = 16;
/** Past this, a text mostly repeats words that it already has. */
const LONG_TEXT = 768;
/** With less coverage than this, one uncommon word is not enough. */
export const MOST_OF_IT = 0.6;

/** In units of rarity. They come from a logistic fit, rounded; `npm run bench:abstention` shows what they give. */
const WEIGHTS = { coverage: 56, length: 9, store: 1.7 };
const ENOUGH = 18;

const isEveryday = ({ term }: QueryTerm): boolean => EVERYDAY.has(term);
const excess = (length: number): number => Math.log(Math.max(Math.min(length, LONG_TEXT) / SHORT_TEXT, 1));

/** How much of the shorter text the two share. */
export const coverageOf = (query: Query, { matched, length }: Ranked): number =>
  matched.length / Math.min(query.size, length);

/**
 * Whether a match is good enough to inject. Nobody asked for it, so a doubtful one costs more than a missed one.
 * It should cover much of the shorter text, with rare words. Longer texts and larger stores share more by chance.
 */
function isStrong(query: Query, match: Ranked): boolean {
  const { matched, length } = match;
  if (query.size === 0 || matched.length < 2) return false;
  const coverage = coverageOf(query, match);
  if (matched.filter((term) => !isEveryday(term)).length < (coverage >= MOST_OF_IT ? 1 : 2)) return false;
  const documents = Math.max(query.documents, LEAST_DOCUMENTS);
  const rarity = matched.reduce(
    (sum, term) => sum + Math.min(Math.log(documents / term.documents), isEveryday(term) ? EVERYDAY_RARITY : Infinity),
    0,
  );
  const chance =
    WEIGHTS.length * (excess(length) + excess(query.size)) + WEIGHTS.store * Math.log(Math.max(query.documents, 10));
  return rarity + WEIGHTS.coverage * coverage - chance >= ENOUGH;
}

const HOOK_EFFORT: Effort = { candidates: 24, postings: 2000, rough: true, turns: 4 };

/** A runner-up this far behind the best is more likely noise than a second answer. */
const SHARE_OF_BEST = 0.6;

/** Search's own ranking, with the effort that a hook can afford. The model orders matches here, and finds none. */
export function rankForHook(
  { catalog: { db } }: StoreEngine,
  query: Question,
  scope: Scope,
  rankingContext: RankingContext,
  prompt?: PromptMeaning,
): Ranked[] {
  const meaning = prompt && { close: [], cosines: (docs: number[]) => cosinesTo(db, prompt, docs) };
  return rank(db, query, scope, HOOK_EFFORT, { ...rankingContext, meaning }).ranked;
}

/** Those of the ranked matches that are good enough to inject unasked, in their order. */
export function strongMatches({ catalog }: StoreEngine, query: Query, scope: Scope, ranked: Ranked[]): MemoryEntry[] {
  const best = Math.max(...ranked.map(({ wordScore }) => wordScore));
  return ranked
    .filter((match) => match.wordScore >= SHARE_OF_BEST * best && isStrong(query, match))
    .flatMap(({ doc }) => catalog.memories(scope, { doc }));
}
