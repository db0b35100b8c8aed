import type { MemoryEntry, Scope, StoreEngine } from "../../store/index.ts";
import type { Query } from "../rank/query.ts";
import type { Ranked } from "../rank/rank.ts";
import { LEAST_COSINE, type PromptMeaning } from "../semantic/prompt-meaning.ts";
import { coverageOf, MOST_OF_IT } from "./strong-matches.ts";

/** A runner-up whose cosine is this far behind the closest match's is seldom a second answer. */
const BEHIND = 0.2;

interface Search {
  engine: StoreEngine;
  scope: Scope;
  query: Query;
  ranked: Ranked[];
  /** Those of the matches that have a vector. It is empty without the model. */
  cosines: Map<number, number>;
}

/** A vector stands for a text's start, and would miss an error message that is quoted further down. */
const isQuoted = ({ query, ranked }: Search, doc: number): boolean =>
  ranked.some((match) => match.doc === doc && coverageOf(query, match) >= MOST_OF_IT);

/** Whether the model finds a match by words to be about something else. */
export const isOffSubject = (search: Search, doc: number): boolean =>
  (search.cosines.get(doc) ?? 1) < LEAST_COSINE && !isQuoted(search, doc);

/** The note that answers the prompt in other words, and then the matches by words that are on its subject. */
export function byMeaning(matches: MemoryEntry[], meaning: PromptMeaning | undefined, search: Search): MemoryEntry[] {
  if (!meaning) return matches;
  const { engine, scope, cosines } = search;
  const answer = meaning.answer ? engine.catalog.memories(scope, { id: meaning.answer, status: "active" }) : [];
  const closest = Math.max(0, ...matches.map(({ doc }) => cosines.get(doc) ?? 0));
  const kept = matches.filter(
    ({ doc }, index) =>
      isQuoted(search, doc) || (cosines.get(doc) ?? 1) >= Math.max(LEAST_COSINE, index > 0 ? closest - BEHIND : 0),
  );
  return [...answer, ...kept.filter(({ id }) => id !== meaning.answer)];
}
