import type { Memory } from "../model/schemas/memory.ts";
import { STOP_WORDS } from "../recall/index/stop-words.ts";
import { termsOf } from "../recall/index/terms.ts";
import { analyseQuery } from "../recall/rank/query.ts";
import { wordMatches } from "../recall/rank/word-matches.ts";
import { suspectedConflicts } from "../recall/rules/conflicts.ts";
import { meaningOf, wordingOf } from "../recall/wording/wording.ts";
import { type Scope, type StoreEngine, verifiedMemory } from "../store/index.ts";
import { contradict } from "./contradiction.ts";

const RELATIONS = ["conflicting", "same", "close"] as const;
export type Relation = (typeof RELATIONS)[number];

/** A memory that is close shares the rarest words, so few postings find it. */
const EFFORT = { candidates: 8, postings: 500, rough: true };
const MOST_RELATED = 3;
const CLOSE = 0.5;
/** Rules are short, so two about one choice may share little else. */
const CLOSE_FOR_RULES = 0.3;

const subjectOf = (terms: string[]): Set<string> => new Set(terms.filter((term) => !STOP_WORDS.has(term)));

function overlap(a: Set<string>, b: Set<string>): number {
  return (2 * [...a].filter((term) => b.has(term)).length) / Math.max(a.size + b.size, 1);
}

function relationOf(saved: Memory, other: Memory, shared: number): Relation | undefined {
  const [words, others] = [wordingOf(saved.body), wordingOf(other.body)];
  if (meaningOf(words) === meaningOf(others)) return "same";
  const pair = [saved, other].map(({ id, body }) => ({ id, text: body }));
  if (contradict(words, others) || (other.kind === "preference" && suspectedConflicts(pair).size > 0))
    return "conflicting";
  return shared >= CLOSE ? "close" : undefined;
}

/** The active memories in scope that one just saved may replace, conflicts first. For use inside a read. */
export function findRelated(
  engine: StoreEngine,
  scope: Scope,
  saved: Memory,
): { relation: Relation; memory: Memory }[] {
  const { catalog } = engine;
  if (saved.kind === "episode") return [];
  const subject = subjectOf(termsOf(saved.body));
  const query = analyseQuery(catalog.db, saved.body);
  const related = wordMatches(catalog.db, query, scope, EFFORT).matches.flatMap(
    ({ doc, candidate: { id, kind, body } }) => {
      if (id === saved.id || kind === "episode" || saved.supersedes?.includes(id)) return [];
      const shared = overlap(subject, subjectOf(body.split(" ")));
      const entry = shared >= CLOSE_FOR_RULES ? catalog.memory(scope, { doc }) : undefined;
      const memory = entry && verifiedMemory(engine, entry);
      const relation = memory && relationOf(saved, memory, shared);
      return relation ? { relation, memory } : [];
    },
  );
  return related.sort((a, b) => RELATIONS.indexOf(a.relation) - RELATIONS.indexOf(b.relation)).slice(0, MOST_RELATED);
}
