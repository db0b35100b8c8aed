// The one ranking, for search and for hooks: a match's words, neighbours, date, meaning and tie-breakers on one scale.
import type { Database } from "../../platform/sqlite/database.ts";
import type { Scope } from "../../store/index.ts";
import type { Meaning } from "../semantic/meaning.ts";
import { scoreWords, type WordMatch } from "./bm25.ts";
import { byDocs } from "./fetch-candidates.ts";
import { withNeighbours } from "./neighbours.ts";
import { isWithin } from "./period.ts";
import type { Question } from "./query.ts";
import { type RankingContext, tieBreaker } from "./tie-breakers.ts";
import { type Ranking, total } from "./why.ts";
import { type WordEffort, wordMatches } from "./word-matches.ts";

const WEIGHTS = { identifier: 2, date: 0.5, meaning: 2.1 };

export interface Effort extends WordEffort {
  /** How many of the best turns lend their words to the turns beside them. */
  turns: number;
}

/** What ranks a match besides its words. */
export interface Signals extends RankingContext {
  meaning?: Meaning | undefined;
}

export interface Ranked extends WordMatch {
  /** The sum of `why`. */
  score: number;
  why: Ranking;
}

/** The memories worth scoring: the best by words, the best by words in the period named, and the closest in meaning. */
function gather(db: Database, query: Question, scope: Scope, effort: Effort, close: number[]) {
  const { matches, isAll } = wordMatches(db, query, scope, effort);
  const few = { ...effort, candidates: Math.ceil(effort.candidates / 5) };
  const dated = query.period && !isAll ? wordMatches(db, query, scope, few, query.period.around).matches : [];
  const byMeaning = byDocs(db, close, scope).map((candidate) => scoreWords(query, candidate));
  const distinct = new Map([...matches, ...dated, ...byMeaning].map((match) => [match.doc, match]));
  return { matches: [...distinct.values()], isAll };
}

/** The matches in scope, best first, and whether more effort could find others. */
export function rank(
  db: Database,
  query: Question,
  scope: Scope,
  effort: Effort,
  { meaning, ...rankingContext }: Signals,
): { ranked: Ranked[]; isAll: boolean } {
  const close = meaning?.close.slice(0, effort.candidates / 2) ?? [];
  const { matches, isAll } = gather(db, query, scope, effort, close);
  const found = withNeighbours(db, query, scope, matches, effort.turns);
  const candidates = found.map(({ match }) => match.candidate);
  const tieBreakersOf = tieBreaker(rankingContext, candidates);
  const cosines = meaning?.cosines(candidates.map(({ doc }) => doc)) ?? new Map<number, number>();
  const closest = [...cosines.values()].reduce((most, cosine) => Math.max(most, cosine), 0);
  const best = found.reduce((most, { match, gain }) => Math.max(most, match.wordScore + gain), 0) || 1;
  const ranked = found.map(({ match, gain }) => {
    const { doc, candidate, wordScore, titleScore, matched } = match;
    const why: Ranking = {
      identifier: matched.some(({ term }) => term === query.identifier) ? WEIGHTS.identifier : 0,
      words: (wordScore - titleScore) / best,
      title: titleScore / best,
      neighbours: gain / best,
      date: query.period && isWithin(query.period.around, candidate.created_ms) ? WEIGHTS.date : 0,
      // A memory that has no vector yet is taken to be as close as its words suggest.
      meaning: WEIGHTS.meaning * (cosines.get(doc) ?? (closest * wordScore) / best),
      ...tieBreakersOf(candidate),
    };
    return { ...match, score: total(why), why };
  });
  return {
    ranked: ranked.sort((a, b) => b.score - a.score || b.doc - a.doc),
    isAll: isAll && close.length === (meaning?.close.length ?? 0),
  };
}
