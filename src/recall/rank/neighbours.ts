// Lets a turn gain from the words of the turns beside it: "Yes, do that" does not repeat what it is about.
import type { Memory } from "../../model/schemas/memory.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import type { Scope } from "../../store/index.ts";
import { scoreWords, type WordMatch, weigh } from "./bm25.ts";
import { byDocs, type Candidate, sessionReader } from "./fetch-candidates.ts";
import type { Query } from "./query.ts";

/** The share of a turn's words that counts for the turns on each side of it, nearest first. */
const CARRIED = { before: [0.15, 0.1], after: [0.3, 0.2] };

/** Whether a memory is a turn of its session. An agent's note or a captured rule names a session, but is no turn. */
export const isTurn = ({ session, origin, kind }: Candidate | Memory): boolean =>
  !!session && (kind === "episode" || (origin !== "agent" && origin !== "captured"));

/** For each turn beside one of these matches, the frequencies of the query's terms that are carried over to it. */
function carriedFrom(db: Database, query: Query, scope: Scope, sources: WordMatch[]): Map<number, number[]> {
  const beside = sessionReader(db, scope, CARRIED.after.length);
  const carried = new Map<number, number[]>();
  for (const { candidate, frequencies } of sources) {
    for (const side of ["before", "after"] as const) {
      beside(candidate, side).forEach((doc, distance) => {
        const sums = carried.get(doc) ?? [];
        const share = CARRIED[side][distance] ?? 0;
        const add = (frequency: number, term: number): number =>
          (sums[term] ?? 0) + (query.terms[term]?.onlyQualifies ? 0 : share * frequency);
        carried.set(doc, frequencies.map(add));
      });
    }
  }
  return carried;
}

/** These matches and the turns beside the first `most` of them, each with what its neighbours add to its score. */
export function withNeighbours(
  db: Database,
  query: Query,
  scope: Scope,
  matches: WordMatch[],
  most: number,
): { match: WordMatch; gain: number }[] {
  const sources = matches.filter(({ candidate, matched }) => matched.length > 0 && isTurn(candidate)).slice(0, most);
  const carried = carriedFrom(db, query, scope, sources);
  const known = new Set(matches.map(({ doc }) => doc));
  const unknown = [...carried.keys()].filter((doc) => !known.has(doc));
  const beside = byDocs(db, unknown, scope).filter(isTurn);
  return [...matches, ...beside.map((candidate) => scoreWords(query, candidate))].map((match) => {
    const { doc, candidate, frequencies } = match;
    const together = isTurn(candidate) && carried.get(doc)?.map((sum, term) => sum + (frequencies[term] ?? 0));
    return { match, gain: together ? weigh(query, together) - weigh(query, frequencies) : 0 };
  });
}
