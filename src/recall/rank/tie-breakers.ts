import { DAY_MS } from "../../model/dates.ts";
import type { Origin } from "../../model/vocabulary.ts";
import type { Candidate } from "./fetch-candidates.ts";
import type { Ranking } from "./why.ts";

/** The best match by words scores 1. These are far smaller, so they only order near ties. */
const WEIGHTS = { files: 0.05, cited: 0.03, source: 0.01, age: 0.02 };
const TRUST: Record<Origin, number> = { owner: 1, agent: 0.5, team: 0.5, imported: 0, captured: 0 };
const EPISODE_HALF_LIFE_MS = 14 * DAY_MS;

/** What is known of the reader, apart from the query. */
export interface RankingContext {
  /** The memories that are anchored to the files in hand. */
  near: ReadonlySet<number>;
  /** How often each of these memories has been cited, if it has. */
  citationsOf(ids: string[]): Map<string, number>;
}

export const NO_RANKING_CONTEXT: RankingContext = { near: new Set(), citationsOf: () => new Map() };

/** Gives a function that says what breaks ties between these candidates. */
export function tieBreaker(
  { near, citationsOf }: RankingContext,
  candidates: Candidate[],
): (candidate: Candidate) => Ranking {
  const citations = citationsOf(candidates.map(({ id }) => id));
  const now = Date.now();
  return ({ doc, id, origin, kind, created_ms }) => {
    const cited = citations.get(id) ?? 0;
    // A fact is not less true for being old, and its anchors say when it no longer is.
    const faded = kind === "episode" ? 1 - 0.5 ** (Math.max(now - created_ms, 0) / EPISODE_HALF_LIFE_MS) : 0;
    return {
      files: near.has(doc) ? WEIGHTS.files : 0,
      cited: (WEIGHTS.cited * cited) / (cited + 1),
      source: WEIGHTS.source * TRUST[origin],
      age: -WEIGHTS.age * faded,
    };
  };
}
