// Adds up a match's final score from its words, session, date, meaning and tie-breakers.
import type { Ranked } from "./bm25.ts";
import type { InContext } from "./conversation.ts";
import { decodeCues } from "./conversation-cues.ts";
import { isWithin } from "./period.ts";
import type { Question } from "./query.ts";
import { type RankingContext, tieBreaker } from "./tie-breakers.ts";
import type { Ranking } from "./why.ts";

export interface Scored {
  doc: number;
  score: number;
  why: Ranking;
  own: Ranked;
}

const WEIGHTS = { identifier: 2, session: 0.2, date: 0.5, label: 0.3, time: 0.2, length: 0.1, meaning: 2.5 };

export function total(why: Ranking): number {
  let sum = 0;
  for (const signal in why) sum += why[signal as keyof Ranking] ?? 0;
  return sum;
}

function addConversationSignals(why: Ranking, query: Question, { candidate, length }: Ranked): void {
  const { label, tellsTime } = decodeCues(candidate.cues);
  why.label = query.terms.some(({ term }) => term === label) ? WEIGHTS.label : 0;
  why.time = query.asksWhen && tellsTime ? WEIGHTS.time : 0;
  // BM25 favours the shortest turns, which are mostly courtesies.
  why.length = WEIGHTS.length * Math.min(Math.log(Math.max(length, 1) / query.averageLength), 1);
}

/** Puts all signals on one scale. */
export function combine(
  query: Question,
  matches: InContext[],
  rankingContext: RankingContext,
  cosines = new Map<number, number>(),
): Scored[] {
  const addTieBreakers = tieBreaker(
    rankingContext,
    matches.map(({ own }) => own.candidate),
  );
  const closest = [...cosines.values()].reduce((most, cosine) => Math.max(most, cosine), 0);
  const best = matches.reduce((most, { own, fromNeighbours }) => Math.max(most, own.score + fromNeighbours), 0) || 1;
  const bestSession = matches.reduce((most, { sessionScore }) => Math.max(most, sessionScore), 0) || 1;
  return matches.map(({ own, fromNeighbours, sessionScore }) => {
    const { doc, candidate, score, titleScore, matched } = own;
    const why: Ranking = {
      identifier: query.identifier && matched.some(({ term }) => term === query.identifier) ? WEIGHTS.identifier : 0,
      words: (score - titleScore) / best,
      title: titleScore / best,
      neighbours: fromNeighbours / best,
      session: (WEIGHTS.session * sessionScore) / bestSession,
      date: isWithin(query.period, candidate.created_ms) ? WEIGHTS.date : 0,
      // A memory that has no vector yet is taken to be as close as its words suggest.
      meaning: WEIGHTS.meaning * (cosines.get(doc) ?? (closest * score) / best),
    };
    if (candidate.cues) addConversationSignals(why, query, own);
    addTieBreakers(candidate, why);
    return { doc, score: total(why), why, own };
  });
}

/** Sharing a session with a match, or a label with the query, is not enough. */
export const isRelevant = ({ why, own }: Scored): boolean => !!(own.matched.length || why.neighbours || why.date);
