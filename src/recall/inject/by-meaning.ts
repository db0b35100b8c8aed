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

/** The note that answers the prompt in other words, and then the matches by words that are on its subject. */
export function byMeaning(
  matches: MemoryEntry[],
  meaning: PromptMeaning | undefined,
  { engine: { catalog }, scope, query, ranked }: Search,
): MemoryEntry[] {
  if (!meaning) return matches;
  const answer = meaning.answer ? catalog.memories(scope, { id: meaning.answer, status: "active" }) : [];
  const cosines = cosinesTo(
    catalog.db,
    meaning,
    matches.map(({ doc }) => doc),
  );
  const closest = Math.max(0, ...cosines.values());
  const kept = matches.filter(({ doc }, index) => {
    // A vector stands for a text's start, and would miss an error message that is quoted further down.
    if (ranked.some((match) => match.doc === doc && coverageOf(query, match) >= MOST_OF_IT)) return true;
    return (cosines.get(doc) ?? 1) >= Math.max(LEAST_COSINE, index > 0 ? closest - BEHIND : 0);
  });
  return [...answer, ...kept.filter(({ id }) => id !== meaning.answer)];
}
