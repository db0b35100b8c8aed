import type { MemoryEntry, Scope, StoreEngine } from "../../store/index.ts";
import type { Query } from "../rank/query.ts";
import type { Ranked } from "../rank/rank.ts";
import { cosinesTo, LEAST_COSINE, type PromptMeaning } from "../semantic/prompt-meaning.ts";
import { coverageOf, MOST_OF_IT } from "./strong-matches.ts";

/** A runner-up whose cosine is this far behind the closest match's is seldom a second answer. */
const BEHIND = 0.2;

interface Search {
  engine: StoreEngine;
  scope: Scope;
  query: Query;
  ranked: Ranked[];
}

/** A vector stands for a text's start, and would miss an error message that is quoted further down. */
const isQuoted = ({ query, ranked }: Search, doc: number): boolean =>
  ranked.some((match) => match.doc === doc && coverageOf(query, match) >= MOST_OF_IT);

function cosinesOf({ engine, ranked }: Search, meaning: PromptMeaning | undefined): Map<number, number> {
  const docs = ranked.map(({ doc }) => doc);
  return meaning ? cosinesTo(engine.catalog.db, meaning, docs) : new Map();
}

/** Tells the matches by words that the model finds to be about something else. */
export function isOffSubject(meaning: PromptMeaning | undefined, search: Search): (doc: number) => boolean {
  const cosines = cosinesOf(search, meaning);
  return (doc) => (cosines.get(doc) ?? 1) < LEAST_COSINE && !isQuoted(search, doc);
}

/** The note that answers the prompt in other words, and then the matches by words that are on its subject. */
export function byMeaning(matches: MemoryEntry[], meaning: PromptMeaning | undefined, search: Search): MemoryEntry[] {
  if (!meaning) return matches;
  const { engine, scope } = search;
  const answer = meaning.answer ? engine.catalog.memories(scope, { id: meaning.answer, status: "active" }) : [];
  const cosines = cosinesOf(search, meaning);
  const closest = Math.max(0, ...matches.map(({ doc }) => cosines.get(doc) ?? 0));
  const kept = matches.filter(
    ({ doc }, index) =>
      isQuoted(search, doc) || (cosines.get(doc) ?? 1) >= Math.max(LEAST_COSINE, index > 0 ? closest - BEHIND : 0),
  );
  return [...answer, ...kept.filter(({ id }) => id !== meaning.answer)];
}
