// Adds up a match's final score from its words, session, date, meaning and tie-breakers.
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
  match: InContext;
}

const WEIGHTS = { identifier: 2, session: 0.2, date: 0.5, label: 0.3, time: 0.2, length: 0.1, meaning: 2.5 };

export const total = (why: Ranking): number => Object.values(why).reduce((sum, part) => sum + part, 0);

function conversationSignals(query: Question, { candidate, length }: InContext): Ranking {
  const { label, tellsTime } = decodeCues(candidate.cues);
  // BM25 favours the shortest turns, which are mostly courtesies.
  const fullness = Math.min(Math.log(Math.max(length, 1) / query.averageLength), 1);
  return {
    label: query.terms.some(({ term }) => term === label) ? WEIGHTS.label : 0,
    time: query.asksWhen && tellsTime ? WEIGHTS.time : 0,
    length: WEIGHTS.length * fullness,
  };
}

/** Puts all signals on one scale. */
export function combine(
  query: Question,
  matches: InContext[],
  rankingContext: RankingContext,
  cosines = new Map<number, number>(),
): Scored[] {
  const ties = tieBreaker(
    rankingContext,
    matches.map(({ candidate }) => candidate),
  );
  const closest = [...cosines.values()].reduce((most, cosine) => Math.max(most, cosine), 0);
  const best = matches.reduce((most, { score, fromNeighbours }) => Math.max(most, score + fromNeighbours), 0) || 1;
  const bestSession = matches.reduce((most, { sessionScore }) => Math.max(most, sessionScore), 0) || 1;
  return matches.map((match) => {
    const { doc, candidate, score, titleScore, fromNeighbours, sessionScore } = match;
    const why: Ranking = {
      identifier: match.matched.some(({ term }) => term === query.identifier) ? WEIGHTS.identifier : 0,
      words: (score - titleScore) / best,
      title: titleScore / best,
      neighbours: fromNeighbours / best,
      session: (WEIGHTS.session * sessionScore) / bestSession,
      date: isWithin(query.period, candidate.created_ms) ? WEIGHTS.date : 0,
      // A memory that has no vector yet is taken to be as close as its words suggest.
      meaning: WEIGHTS.meaning * (cosines.get(doc) ?? (closest * score) / best),
      ...(candidate.cues && conversationSignals(query, match)),
      ...ties(candidate),
    };
    return { doc, score: total(why), why, match };
  });
}

/** Sharing a session with a match, or a label with the query, is not enough. */
export const isRelevant = ({ why, match }: Scored): boolean => !!(match.matched.length || why.neighbours || why.date);
