import type { Memory } from "../../model/schemas.ts";
import type { Scope } from "../../store/scope.ts";
import type { Storage } from "../../store/storage.ts";
import { vouchedMemory } from "../../store/vouch.ts";
import { isInConversation } from "../cues.ts";
import type { QueryTerm } from "../query.ts";
import type { Match } from "../search.ts";
import { total } from "../signals.ts";
import { snippetOf } from "../snippet.ts";
import { termsOf } from "../terms.ts";
import { textOf } from "./fill.ts";
import type { Model } from "./model.ts";

/** Each costs a run of the model. */
export const RERANKED = 25;
/** Logits span about 20, and the other signals about 4. */
const WEIGHT = 0.07;
/** Both leave most of the model's window to the memory itself. */
const QUERY_CHARS = 200;
const LEAD_IN_CHARS = 160;
/** About what fits in that window. */
const READ_CHARS = 400;

type Readable = Match & { memory: Memory };

interface Asked {
  text: string;
  terms: QueryTerm[];
}

/** Its start, unless all that matched lies beyond what the model reads. */
function tellingPart(memory: Memory, { terms }: Asked): string {
  const text = textOf(memory);
  const start = new Set(termsOf(text.slice(0, READ_CHARS)));
  return terms.some(({ term }) => start.has(term)) ? text : snippetOf(text, terms, READ_CHARS);
}

/** A reply is read after the end of what it replies to. */
function passageOf(storage: Storage, scope: Scope, { entry, memory }: Readable, query: Asked): string {
  if (!isInConversation(memory)) return tellingPart(memory, query);
  const condition = "m.session = ? AND m.doc < ? AND +m.status = 'active' ORDER BY m.doc DESC LIMIT 1";
  const [earlier] = storage.catalog.memories(scope, condition, entry.session, entry.doc);
  const leadIn = (earlier && vouchedMemory(storage, earlier)?.body.slice(-LEAD_IN_CHARS)) ?? "";
  return `${leadIn} ${tellingPart(memory, query)}`;
}

/** Has the reranker read the first few. It only adds to their scores, so they stay ahead of the rest. */
export async function rerank<Found extends Readable>(
  storage: Storage,
  scope: Scope,
  relevance: NonNullable<Model["relevance"]>,
  query: Asked,
  matches: Found[],
): Promise<Found[]> {
  const read = [];
  for (const match of matches.slice(0, RERANKED)) {
    read.push({
      match,
      logit: await relevance(query.text.slice(0, QUERY_CHARS), passageOf(storage, scope, match, query)),
    });
  }
  const lowest = Math.min(...read.map(({ logit }) => logit));
  const rescored = read.map(({ match, logit }) => {
    const why = { ...match.why, reranker: WEIGHT * (logit - lowest) };
    return { ...match, why, score: total(why) };
  });
  return [...rescored.sort((a, b) => b.score - a.score), ...matches.slice(RERANKED)];
}
