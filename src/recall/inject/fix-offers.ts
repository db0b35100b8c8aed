// Which fixes an agent is told: when their error appears, and in advance.

import { groupBy } from "../../model/group-by.ts";
import { LIMITS } from "../../model/limits.ts";
import { type MemoryEntry, ownAgent, verifiedMemory } from "../../store/index.ts";
import { errorsFixedAgain, sessionsFixed } from "../fixes/sightings.ts";
import { remedyOf } from "../fixes/stored-remedy.ts";
import { docsFixing, signaturesIn } from "../index/error-signature.ts";
import { budgetOf, type InjectionTarget, type Offer, pack, SIZES } from "./pack.ts";

const MOST_ON_ERROR = 2;
const MOST_IN_BRIEFING = 3;
/** Each fix that is considered costs a file read. */
const FIXES_CONSIDERED = 12;
const ERRORS_CONSIDERED = 8;
/** One session's detour must not silence a remedy that has worked many times. */
const CLEAR_LEAD = 3;
/** An error that is rarer than this is told when it appears, and not to every session in advance. */
const USUAL_SHARE = 1 / 10;

interface Remedy {
  tag: string;
  entry: MemoryEntry;
  sessions: number;
}

/** The one remedy for an error. Where remedies conflict, the error has several causes, and any of them may be wrong now. */
function remedyFor({ engine, state, scope }: InjectionTarget, error: string): Remedy | undefined {
  const docs = docsFixing(engine.catalog.db, error);
  if (docs.length === 0) return undefined;
  const newest = { status: "active", order: "newest", limit: FIXES_CONSIDERED } as const;
  const duplicates = groupBy(engine.catalog.memories({ ...scope, docs }, newest), (entry) => {
    const memory = verifiedMemory(engine, entry);
    return memory && remedyOf(memory);
  });
  const remedies = [...duplicates].flatMap(([tag, [entry]]) =>
    entry ? { tag, entry, sessions: Math.max(1, sessionsFixed(state, error, tag, ownAgent(scope))) } : [],
  );
  const [best, ...rivals] = remedies.sort((a, b) => b.sessions - a.sessions);
  const against = rivals.reduce((sum, { sessions }) => sum + sessions, 0);
  return best && best.sessions >= CLEAR_LEAD * against ? best : undefined;
}

/** A remedy that fixes several of the errors is told once. */
function remediesFor(target: InjectionTarget, errors: string[]): Remedy[] {
  const remedies = errors.flatMap((error) => remedyFor(target, error) ?? []);
  return remedies.filter(({ tag }, at) => remedies.findIndex((other) => other.tag === tag) === at);
}

/** The fixes for an error that has just appeared. Having been in the briefing is not enough: now is when it matters. */
export function fixOffers(target: InjectionTarget, output: string): Offer[] {
  const { engine, shown } = target;
  const errors = signaturesIn(engine.catalog.db, output, (text) => engine.redact(text).text);
  const entries = remediesFor(target, errors).map(({ entry }) => entry);
  const due = entries.slice(0, MOST_ON_ERROR).filter((entry) => !shown.isRecent(entry, "error"));
  return due.length > 0 ? pack(target, due, { budget: budgetOf(LIMITS.promptTokens), sizes: SIZES.rule }) : [];
}

/** The fixes that have worked in more than one session, the most often needed first. */
export function provenFixes(target: InjectionTarget): MemoryEntry[] {
  const errors = errorsFixedAgain(target.state, ERRORS_CONSIDERED, ownAgent(target.scope));
  if (errors.length === 0) return [];
  const { all = 0 } = target.state.get<{ all: number }>('SELECT count(*) AS "all" FROM sessions') ?? {};
  const proven = remediesFor(target, errors).filter(({ sessions }) => sessions > 1 && sessions >= USUAL_SHARE * all);
  return proven.slice(0, MOST_IN_BRIEFING).map(({ entry }) => entry);
}
