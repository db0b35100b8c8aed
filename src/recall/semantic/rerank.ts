import type { Memory } from "../../model/schemas/memory.ts";
import { type Scope, type StoreEngine, verifiedMemory } from "../../store/index.ts";
import { termsOf } from "../index/terms.ts";
import { isTurn } from "../rank/neighbours.ts";
import type { QueryTerm } from "../rank/query.ts";
import { total } from "../rank/why.ts";
import type { Match } from "../search.ts";
import { snippetOf } from "../snippet.ts";
import { textOf } from "./fill.ts";
import type { Model } from "./load-model.ts";

/** How many matches are reranked. Each costs a run of the model. */
export const RERANKED = 25;
/** Logits span about 20, and the other signals about 3. */
const WEIGHT = 0.06;
/** The query and the lead-in are cut short, to leave most of the model's window to the memory itself. */
const QUERY_CHARS = 200;
const LEAD_IN_CHARS = 160;
/** About what fits in the model's window. */
const READ_CHARS = 400;

type Readable = Match & { memory: Memory };

interface Asked {
  text: string;
  terms: QueryTerm[];
}

/** The memory's text from its start, unless all that matched lies beyond what the model reads. */
function matchingPart(memory: Memory, { terms }: Asked): string {
  const text = textOf(memory);
  const start = new Set(termsOf(text.slice(0, READ_CHARS)));
  return terms.some(({ term }) => start.has(term)) ? text : snippetOf(text, terms, READ_CHARS);
}

/** A reply is read after the end of what it replies to. */
function passageOf(engine: StoreEngine, scope: Scope, { entry, memory }: Readable, query: Asked): string {
  if (!isTurn(memory)) return matchingPart(memory, query);
  const { session, doc } = entry;
  const earlier = engine.catalog.memory(scope, { session, beforeDoc: doc, status: "active", order: "last saved" });
  const leadIn = (earlier && verifiedMemory(engine, earlier)?.body.slice(-LEAD_IN_CHARS)) ?? "";
  return `${leadIn} ${matchingPart(memory, query)}`;
}

/** Has the reranker read the first few. It only adds to their scores, so they stay ahead of the rest. */
export async function rerank<Found extends Readable>(
  engine: StoreEngine,
  scope: Scope,
  relevance: NonNullable<Model["relevance"]>,
  query: Asked,
  matches: Found[],
): Promise<Found[]> {
  const read = [];
  for (const match of matches.slice(0, RERANKED)) {
    read.push({
      match,
      logit: await relevance(query.text.slice(0, QUERY_CHARS), passageOf(engine, scope, match, query)),
    });
  }
  const lowest = Math.min(...read.map(({ logit }) => logit));
  const rescored = read.map(({ match, logit }) => {
    const why = { ...match.why, reranker: WEIGHT * (logit - lowest) };
    return { ...match, why, score: total(why) };
  });
  return [...rescored.sort((a, b) => b.score - a.score), ...matches.slice(RERANKED)];
}
