// Scores the entries of a conversation together, so that a reply gains from the words of the question before it.
import type { Database } from "../../platform/sqlite/database.ts";
import type { Scope } from "../../store/index.ts";
import { type Ranked, scoreWords, weigh } from "./bm25.ts";
import { decodeCues } from "./conversation-cues.ts";
import { around } from "./fetch-candidates.ts";
import type { Query } from "./query.ts";

/** The share of an entry's words that counts for the one this many places on. Replies seldom repeat their subject. */
const CARRIED: [offset: number, share: number][] = [
  [1, 0.5],
  [2, 0.25],
  [-1, 0.25],
  [-2, 0.125],
];
/** What follows a question is its answer. */
const CARRIED_TO_ANSWER = 0.8;
const REACH = 25;
const MOST_ENTRIES = 500;

/** A memory, with what its session adds to its own words. */
export interface InContext extends Ranked {
  fromNeighbours: number;
  /** How well the session matches as a whole. */
  sessionScore: number;
}

function scoreStretch(query: Query, stretch: Ranked[]): InContext[] {
  const carried = stretch.map(({ frequencies }) => [...frequencies]);
  const totals = query.terms.map(() => 0);
  for (const [place, { frequencies, candidate }] of stretch.entries()) {
    for (const [term, frequency] of frequencies.entries()) {
      if (frequency === 0 || query.terms[term]?.onlyQualifies) continue;
      totals[term] = (totals[term] ?? 0) + frequency;
      for (const [offset, share] of CARRIED) {
        const target = carried[place + offset];
        const isAnswer = offset === 1 && decodeCues(candidate.cues).asks;
        if (target) target[term] = (target[term] ?? 0) + frequency * (isAnswer ? CARRIED_TO_ANSWER : share);
      }
    }
  }
  const sessionScore = weigh(query, totals);
  return stretch.map((own, place) => ({
    ...own,
    fromNeighbours: weigh(query, carried[place] ?? []) - weigh(query, own.frequencies),
    sessionScore,
  }));
}

/** Reads the best of these matches in their sessions, which also brings in the entries around them. */
export function inContext(db: Database, query: Query, scope: Scope, matches: Ranked[]): InContext[] {
  const read = new Map<number, InContext>();
  for (const { candidate } of matches) {
    if (!candidate.cues || read.has(candidate.doc)) continue;
    if (read.size >= MOST_ENTRIES) break;
    const entries = around(db, candidate, scope, REACH).filter(({ cues }) => cues);
    const stretch = entries.map((entry) => scoreWords(query, entry));
    for (const entry of scoreStretch(query, stretch)) if (!read.has(entry.doc)) read.set(entry.doc, entry);
  }
  // By itself, a memory is a session of one.
  const alone = matches.filter(({ doc }) => !read.has(doc));
  return [...read.values(), ...alone.flatMap((match) => scoreStretch(query, [match]))];
}
