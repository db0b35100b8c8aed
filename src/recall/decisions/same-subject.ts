// Tells whether two texts are about one subject, and finds the later word on a decision's.

import { anchorsOf } from "../../code/anchor-index.ts";
import type { Memory } from "../../model/schemas/memory.ts";
import { isSessionRecord } from "../../model/session-record.ts";
import type { Kind } from "../../model/vocabulary.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import { type MemoryEntry, type Scope, type StoreEngine, verifiedMemory } from "../../store/index.ts";
import { isTopical, topicTerms } from "../episodes/topic-terms.ts";
import type { CommitIndex, IndexedCommit } from "../history/commit-index.ts";
import { termsOf } from "../index/terms.ts";
import type { Candidate } from "../rank/fetch-candidates.ts";
import { analyseQuery } from "../rank/query.ts";
import { wordMatches } from "../rank/word-matches.ts";
import { withoutLabels } from "./decision-text.ts";
import { rarityIn, termCounts } from "./rarity.ts";
import { goesBackOn } from "./reversal.ts";

/** The least cosine. Turns and commits often touch a subject without changing what holds for it. */
const SAME_SUBJECT = { amendment: 0.12, decision: 0.25, other: 0.4 };
/** The stems with which a text says that it changes something earlier. */
const AMENDS = ["amend", "supersed", "revis", "revisit", "reconsid", "overrul"];
/** Those with which it says that something is done another way, which may be in other files. */
const CHANGES = [...AMENDS, "instead", "move", "switch", "revert", "replac"];
const LEAST_SHARED = 3;
const MOST_IN_SESSION = 50;
const EFFORT = { candidates: 6, postings: 2000, rough: true };

interface Other {
  terms: string[];
  isDecision: boolean;
  /** It is known to go back on the first text. */
  reverses?: boolean;
}

/** For each of the others, whether it is about the subject of `terms`. */
function areOnSubject(db: Database, terms: string[], others: Other[]): boolean[] {
  if (others.length === 0) return [];
  const rarity = rarityIn(termCounts(db, new Set([...terms, ...others.flatMap((other) => other.terms)])));
  const mass = (some: string[]): number => some.reduce((sum, term) => sum + rarity(term) ** 2, 0);
  const own = new Set(terms);
  return others.map((other) => {
    const shared = other.terms.filter((term) => own.has(term));
    const cosine = mass(shared) / Math.sqrt(mass(terms) * mass(other.terms));
    const saysSo = other.reverses || other.terms.some((term) => AMENDS.includes(term) && !own.has(term));
    const least = saysSo ? SAME_SUBJECT.amendment : other.isDecision ? SAME_SUBJECT.decision : SAME_SUBJECT.other;
    return shared.length >= LEAST_SHARED && cosine >= least;
  });
}

const topicsOf = (indexed: string): string[] => [...new Set(indexed.split(" "))].filter(isTopical);

/** Whether a later session may have amended it without anyone saying so. The owner's own notes are theirs to amend. */
export const isAmendable = (memory: Memory): boolean =>
  isSessionRecord(memory) || (memory.kind === "decision" && memory.origin === "agent");

/** The captured decision that has this turn among its own, also if it waits for review. */
export function decisionWith(
  engine: StoreEngine,
  scope: Scope,
  { id, kind, session = null }: { id: string; kind: Kind; session?: string | null | undefined },
): MemoryEntry | undefined {
  if (kind !== "episode") return undefined;
  const filter = { session, kind: "decision", origin: "captured", limit: MOST_IN_SESSION } as const;
  return engine.catalog
    .memories(scope, { ...filter, status: ["active", "candidate"], first: { status: "active" } })
    .find((entry) => verifiedMemory(engine, entry)?.extra?.turns?.includes(id));
}

/** A decision or turn that may amend an earlier text. Only a decision needs its `text`. */
interface Later extends Other {
  paths: string[];
  text: string;
}

/** For each of the later texts, whether it has the last word on the subject of a memory. */
function areAmending(db: Database, { body, anchors }: Memory, later: Later[]): boolean[] {
  const files = new Set(anchors.map(({ path }) => path));
  const others = later.map(({ terms, isDecision, text }) => ({
    terms: terms.filter(isTopical),
    isDecision,
    reverses: goesBackOn(body, text),
  }));
  const onSubject = areOnSubject(db, topicTerms(withoutLabels(body)), others);
  return later.map(({ paths, terms }, at) => {
    // Work of one kind on other code, such as the same fix in another module, has many of the same words.
    const isElsewhere = files.size > 0 && paths.length > 0 && !paths.some((path) => files.has(path));
    return !!onSubject[at] && (!isElsewhere || others[at]?.reverses || terms.some((term) => CHANGES.includes(term)));
  });
}

function matchesOf({ catalog: { db } }: StoreEngine, scope: Scope, body: string, period: [number, number]) {
  const { matches } = wordMatches(db, analyseQuery(db, withoutLabels(body)), scope, EFFORT, [period]);
  return matches.map(({ candidate }) => candidate);
}

function memoryAt(engine: StoreEngine, scope: Scope, doc: number): Memory | undefined {
  const entry = engine.catalog.memory(scope, { doc });
  return entry && verifiedMemory(engine, entry);
}

/** The latest decision or turn on the subject of a memory, if that is not the memory itself. */
export function laterMemory(engine: StoreEngine, scope: Scope, memory: Memory): MemoryEntry | undefined {
  const { catalog } = engine;
  const own = decisionWith(engine, scope, memory);
  if (own?.status === "active") return own;
  const mayAmend = ({ kind, origin, session }: Candidate): boolean => {
    if (kind !== "episode") return kind === "decision";
    // A decision has the last word of its own session, and a turn is only a record of its own.
    return origin === "captured" && (session === memory.session) === (memory.kind === "episode");
  };
  const later = matchesOf(engine, scope, memory.body, [Date.parse(memory.created_at) + 1, Number.MAX_SAFE_INTEGER])
    .filter(mayAmend)
    .sort((a, b) => Number(b.kind === "decision") - Number(a.kind === "decision") || b.created_ms - a.created_ms);
  const others = later.map(({ doc, title, body, kind }) => ({
    terms: [...new Set(`${title} ${body}`.split(" "))],
    isDecision: kind === "decision",
    paths: anchorsOf(catalog.db, doc).map(({ path }) => path),
    text: (kind === "decision" && memoryAt(engine, scope, doc)?.body) || "",
  }));
  const latest = later[areAmending(catalog.db, memory, others).indexOf(true)];
  return latest && catalog.memory(scope, { doc: latest.doc });
}

/** Whether a captured decision that is not yet saved would have the last word on an earlier decision. */
export function amendsDecision(
  engine: StoreEngine,
  scope: Scope,
  { body, anchors, at }: Pick<Memory, "body" | "anchors"> & { at: string | undefined },
): boolean {
  const paths = anchors.map(({ path }) => path);
  const later = { terms: [...new Set(termsOf(withoutLabels(body)))], isDecision: true, paths, text: body };
  const decisions = { ...scope, kind: "decision" } as const;
  return matchesOf(engine, decisions, body, [0, at ? Date.parse(at) : Date.now()]).some(({ doc }) => {
    const earlier = memoryAt(engine, decisions, doc);
    return earlier && areAmending(engine.catalog.db, earlier, [later])[0];
  });
}

/** The latest commit on the subject of this one that changed one of its files, unless it was reverted. */
export function laterCommit(index: CommitIndex, commit: IndexedCommit): IndexedCommit | undefined {
  const terms = topicsOf(`${commit.title} ${commit.body}`);
  const paths = new Set(commit.files.map(({ path }) => path));
  const rarest = analyseQuery(index.db, commit.message).terms.map(({ term }) => term);
  const later = index
    .best(rarest, 2 * EFFORT.candidates)
    .filter(
      ({ doc, reverted_by, files }) => doc > commit.doc && !reverted_by && files.some(({ path }) => paths.has(path)),
    )
    .sort((a, b) => b.doc - a.doc);
  const others = later.map(({ title, body }) => ({ terms: topicsOf(`${title} ${body}`), isDecision: false }));
  return later[areOnSubject(index.db, terms, others).indexOf(true)];
}
