// Scores the entries of a conversation together, so that a reply gains from the words of the question before it.
import type { Database } from "../../platform/sqlite/database.ts";
import type { Scope } from "../../store/index.ts";
import { type Ranked, scoreWords, weigh } from "./bm25.ts";
import { decodeCues } from "./conversation-cues.ts";
import { sessionReader } from "./fetch-candidates.ts";
import type { Query } from "./query.ts";

/** The share of an entry's words that counts for the one this many places on. Replies seldom repeat their subject. */
const CARRIED = [
  { offset: 1, share: 0.5 },
  { offset: 2, share: 0.25 },
  { offset: -1, share: 0.25 },
  { offset: -2, share: 0.125 },
];
/** What follows a question is its answer. */
const CARRIED_TO_ANSWER = 0.8;
const REACH = 25;
const MOST_ENTRIES = 500;

/** A memory, with what its session adds to its own words. */
export interface InContext {
  own: Ranked;
  fromNeighbours: number;
  /** How well the session matches as a whole. */
  sessionScore: number;
}

function scoreStretch(query: Query, stretch: Ranked[]): InContext[] {
  const carried = stretch.map(({ frequencies }) => frequencies.slice());
  const totals = query.terms.map(() => 0);
  stretch.forEach(({ frequencies, candidate, matched }, place) => {
    if (matched.length === 0) return;
    const { asks } = decodeCues(candidate.cues);
    frequencies.forEach((frequency, term) => {
      if (frequency === 0 || query.terms[term]?.onlyQualifies) return;
      totals[term] = (totals[term] ?? 0) + frequency;
      for (const { offset, share } of CARRIED) {
        const target = carried[place + offset];
        if (target) target[term] = (target[term] ?? 0) + frequency * (offset === 1 && asks ? CARRIED_TO_ANSWER : share);
      }
    });
  });
  const sessionScore = weigh(query, totals);
  return stretch.map((own, place) => ({
    own,
    fromNeighbours: weigh(query, carried[place] ?? []) - weigh(query, own.frequencies),
    sessionScore,
  }));
}

/** Reads the best of these matches in their sessions, which also brings in the entries around them. */
export function inContext(db: Database, query: Query, scope: Scope, matches: Ranked[]): InContext[] {
  const read = new Map<number, InContext>();
  const around = sessionReader(db, scope, REACH);
  for (const { candidate } of matches) {
    if (!candidate.cues || read.has(candidate.doc)) continue;
    if (read.size >= MOST_ENTRIES) break;
    const entries = around(candidate).filter(({ cues }) => cues);
    const stretch = entries.map((entry) => scoreWords(query, entry));
    for (const entry of scoreStretch(query, stretch)) if (!read.has(entry.own.doc)) read.set(entry.own.doc, entry);
  }
  const all = [...read.values()];
  for (const own of matches) {
    if (read.has(own.doc)) continue;
    // By itself, a memory is a session of one.
    const totals = own.frequencies.map((frequency, term) => (query.terms[term]?.onlyQualifies ? 0 : frequency));
    all.push({ own, fromNeighbours: 0, sessionScore: weigh(query, totals) });
  }
  return all;
}
