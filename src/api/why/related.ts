// Finds the memories that a text may be asking about, those that no search serves included. It counts no use.
import { isQuestion } from "../../model/sentences.ts";
import { isSessionRecord } from "../../model/session-record.ts";
import { shareIn, topicTerms } from "../../recall/episodes/topic-terms.ts";
import { termsOf } from "../../recall/index/terms.ts";
import { analyseQuestion } from "../../recall/rank/query.ts";
import { NO_RANKING_CONTEXT } from "../../recall/rank/tie-breakers.ts";
import { search } from "../../recall/search.ts";
import { EVERYTHING, type MemoryEntry, parseMemory, readVerified, tryUnseal } from "../../store/index.ts";
import { type Request, scopeOf } from "../request.ts";

const MOST_SEARCHED = 30;
const MOST_UNSERVED = 2000;
/** A memory with this share of a text's subject words says what the text says. */
export const SAYS_IT = 0.75;

export interface Related {
  id: string;
  /** How many of the text's subject words it has, from 0 to 1. */
  share: number;
  /** It records a turn, which is not what a user means by "remembered". */
  isRecord: boolean;
  /** It shares only some words, and is worth naming where nothing else answers. */
  isFaint: boolean;
}

function searched(request: Request, text: string): MemoryEntry[] {
  const { engine } = request;
  const entries: MemoryEntry[] = [];
  const scope = scopeOf(request, { across_agents: true });
  for (const { entry } of search(engine, text, analyseQuestion(engine.catalog.db, text), scope, NO_RANKING_CONTEXT)) {
    if (entries.push(entry) === MOST_SEARCHED) break;
  }
  return entries;
}

/** The index holds none of these. An agent may not read them, so it must not learn what they match. */
function unserved({ engine: { catalog }, caller }: Request): MemoryEntry[] {
  if (caller.agent !== undefined) return [];
  const newest = { isPurged: false, order: "newest", limit: MOST_UNSERVED } as const;
  return [
    ...catalog.memories(EVERYTHING, { ...newest, status: ["candidate", "quarantined", "superseded", "forgotten"] }),
    ...catalog.memories(EVERYTHING, { ...newest, isRestricted: true }),
  ];
}

const ASKING =
  /^(?:how|what|why|which|who|(?:where|when) (?:is|are|do|does|did|should|can)|(?:is|are|does|did|should|can) (?:we|i|you|there|it|the)|do (?:we|i|you))\b/i;

/** People leave the question mark out of a command line. */
export const asks = (text: string): boolean => isQuestion(text) || (ASKING.test(text) && !/[.!]$/.test(text));

/** In the order of the search. For use inside a read. */
export function relatedTo(request: Request, text: string): Related[] {
  const { engine, caller } = request;
  const asked = topicTerms(text);
  return [...searched(request, text), ...unserved(request)].flatMap((entry) => {
    const content = readVerified(engine, entry).content ?? engine.contentOf(entry.hash, entry.path);
    const stored = content && parseMemory(content);
    const memory = stored && (caller.agent === undefined ? tryUnseal(engine, stored) : stored);
    if (!memory) return [];
    const words = `${memory.title} ${memory.body}`;
    const share = shareIn(asked, new Set(termsOf(words)));
    const isRecord = isSessionRecord(memory);
    // A turn's record is long, and has some words of any text. A short note may be about one part of a long prompt.
    const hasSeveral = Math.round(share * asked.length) >= 2;
    const isRelated = isRecord
      ? share >= SAYS_IT
      : share >= 0.5 || (hasSeveral && shareIn(topicTerms(words), new Set(asked)) >= 0.25);
    return isRelated || (hasSeveral && entry.status === "active")
      ? { id: entry.id, share, isRecord, isFaint: !isRelated }
      : [];
  });
}
