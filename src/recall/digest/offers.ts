import { statementKey } from "../../code/canon/statements.ts";
import { LIMITS } from "../../model/limits.ts";
import { oneLine, shorten, visible } from "../../model/text.ts";
import type { Scope } from "../../store/scope.ts";
import type { Storage } from "../../store/storage.ts";
import { vouchedMemory } from "../../store/vouch.ts";
import { Budget, estimateTokens } from "../budget.ts";
import { defuse, fence } from "../fence.ts";
import { analyseQuery } from "../query.ts";
import type { Showable } from "../shown.ts";
import { strongMatches } from "../strong.ts";
import { NO_CIRCUMSTANCES } from "../ties.ts";
import type { ClientCanon } from "./client-canon.ts";
import type { Line } from "./digest.ts";

const SIZES = [800, 240];
const LABEL_CHARS = 160;

interface Offered {
  entry: Showable;
  line: string;
}

/** The id is a hash of the text already. */
const showable = ({ id }: Line): Showable => ({ id, text_hash: "" });

function lineOf({ id, source, heading, text }: Line, size: number): string {
  const label = `${id} canon from ${shorten(source, LABEL_CHARS)}`;
  return `- ${defuse(oneLine(visible(`[${label}] ${heading && `${shorten(heading, LABEL_CHARS)}: `}${shorten(text, size)}`)))}`;
}

/** Whether the reader has been given a memory that says the same. */
function isRemembered(storage: Storage, scope: Scope, text: string, isShown: (entry: Showable) => boolean): boolean {
  const matches = strongMatches(storage, analyseQuery(storage.catalog.db, text), scope, () => NO_CIRCUMSTANCES);
  const shown = matches.flatMap((entry) => (isShown(entry) && vouchedMemory(storage, entry)) || []);
  return shown.some(({ body }) => statementKey(body) === statementKey(text));
}

/** The offers of memories for a prompt, and then the canon that it calls for, in the room that they leave. */
export function withCanonOffers(
  storage: Storage,
  scope: Scope,
  canon: ClientCanon,
  prompt: string,
  memories: Offered[],
  wasShown: (entry: Showable) => boolean,
): Offered[] {
  const offers = [...memories];
  const passages = offers.length < LIMITS.promptMatches ? canon.calledFor(prompt) : [];
  if (passages.length === 0) return offers;
  const isShown = (one: Showable): boolean => wasShown(one) || offers.some(({ entry }) => entry.id === one.id);
  const budget = new Budget(LIMITS.promptTokens - estimateTokens(fence(offers.map(({ line }) => line))));
  for (const passage of passages) {
    if (isShown(showable(passage)) || isRemembered(storage, scope, passage.text, isShown)) continue;
    const line = SIZES.map((size) => lineOf(passage, size)).find((candidate) => budget.take(candidate));
    if (line && offers.push({ entry: showable(passage), line }) === LIMITS.promptMatches) break;
  }
  return offers;
}
