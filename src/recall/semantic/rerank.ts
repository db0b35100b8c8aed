import type { Memory } from "../../model/schemas.ts";
import type { Scope } from "../../store/scope.ts";
import type { Storage } from "../../store/storage.ts";
import { vouchedMemory } from "../../store/vouch.ts";
import { isInConversation } from "../cues.ts";
import type { Match } from "../search.ts";
import { total } from "../signals.ts";
import { textOf } from "./fill.ts";
import type { Model } from "./model.ts";

/** Each costs a run of the model. */
export const RERANKED = 25;
/** Logits span about 20, and the other signals about 4. */
const WEIGHT = 0.07;
/** Both leave most of the model's window to the memory itself. */
const QUERY_CHARS = 200;
const LEAD_IN_CHARS = 160;

type Readable = Match & { memory: Memory };

/** A reply is read after the end of what it replies to. */
function passageOf(storage: Storage, scope: Scope, { entry, memory }: Readable): string {
  if (!isInConversation(memory)) return textOf(memory);
  const condition = "m.session = ? AND m.doc < ? AND +m.status = 'active' ORDER BY m.doc DESC LIMIT 1";
  const [earlier] = storage.catalog.memories(scope, condition, entry.session, entry.doc);
  const leadIn = (earlier && vouchedMemory(storage, earlier)?.body.slice(-LEAD_IN_CHARS)) ?? "";
  return `${leadIn} ${textOf(memory)}`;
}

/** Has the reranker read the first few. It only adds to their scores, so they stay ahead of the rest. */
export async function rerank<Found extends Readable>(
  storage: Storage,
  scope: Scope,
  relevance: NonNullable<Model["relevance"]>,
  query: string,
  matches: Found[],
): Promise<Found[]> {
  const read = [];
  for (const match of matches.slice(0, RERANKED)) {
    read.push({ match, logit: await relevance(query.slice(0, QUERY_CHARS), passageOf(storage, scope, match)) });
  }
  const lowest = Math.min(...read.map(({ logit }) => logit));
  const rescored = read.map(({ match, logit }) => {
    const why = { ...match.why, reranker: WEIGHT * (logit - lowest) };
    return { ...match, why, score: total(why) };
  });
  return [...rescored.sort((a, b) => b.score - a.score), ...matches.slice(RERANKED)];
}
