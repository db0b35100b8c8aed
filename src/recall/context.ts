import { LIMITS } from "../model/limits.ts";
import type { Kind } from "../model/vocabulary.ts";
import { type MemoryEntry, USERS_OWN_RULE } from "../store/catalog.ts";
import type { Scope } from "../store/scope.ts";
import type { Storage } from "../store/storage.ts";
import { Budget, estimateTokens } from "./budget.ts";
import type { ClientCanon } from "./digest/client-canon.ts";
import { entryLine, fence, gist } from "./fence.ts";
import { analyseQuery } from "./query.ts";
import { serve } from "./search.ts";
import { strongMatches } from "./strong.ts";

/** One memory, as a line of injected context. */
export interface Offer {
  entry: MemoryEntry;
  line: string;
}

const BRIEFING_CHARS = 280;
const PROMPT_CHARS = 480;
/** No line is shorter, so below this there is no point in reading another file. */
const SMALLEST_LINE_TOKENS = 35;
/** More than fit, in case some are withheld or too long. */
const CONSIDERED = 30;
const KNOWLEDGE: Kind[] = ["decision", "fact", "fix", "project", "refinement"];

const budgetOf = (tokens: number): Budget => new Budget(tokens - estimateTokens(fence([])));

function newest(storage: Storage, scope: Scope, kinds: Kind[]): MemoryEntry[] {
  const condition = `m.status = 'active' ORDER BY m.created_ms DESC, m.doc DESC LIMIT ${CONSIDERED}`;
  const entries = kinds.flatMap((kind) => storage.catalog.memories({ ...scope, kind }, condition));
  return entries.sort((a, b) => b.created_ms - a.created_ms || b.doc - a.doc).slice(0, CONSIDERED);
}

function pack(storage: Storage, canon: ClientCanon, entries: MemoryEntry[], budget: Budget, reserve = 0): Offer[] {
  const offers: Offer[] = [];
  let misses = 0;
  for (const { entry, memory } of serve(
    storage,
    entries.map((entry) => ({ entry })),
  )) {
    if (canon.isLoaded(memory.body)) continue;
    const line = entryLine(memory, gist(memory, BRIEFING_CHARS));
    if (budget.take(line, reserve)) offers.push({ entry, line });
    // Each look for a shorter memory reads another file.
    else if (++misses === 2) break;
    if (budget.left - reserve < SMALLEST_LINE_TOKENS) break;
  }
  return offers;
}

/** The user's own rules come before those that an agent saved. */
function rules(storage: Storage, scope: Scope): MemoryEntry[] {
  const own = `${USERS_OWN_RULE} ORDER BY m.created_ms DESC LIMIT ${CONSIDERED}`;
  const entries = [...storage.catalog.memories(scope, own), ...newest(storage, scope, ["preference"])];
  return [...new Map(entries.map((entry) => [entry.doc, entry])).values()];
}

/** What a session starts with: the rules, then the newest of what is known. */
export function briefing(storage: Storage, scope: Scope, canon: ClientCanon): Offer[] {
  const budget = budgetOf(LIMITS.briefingTokens);
  const knowledge = newest(storage, scope, KNOWLEDGE);
  const reserve = Math.min(knowledge.length * 100, LIMITS.briefingTokens / 3);
  return [...pack(storage, canon, rules(storage, scope), budget, reserve), ...pack(storage, canon, knowledge, budget)];
}

/** What a subagent starts with. It has its task from its parent, but not the user's rules. */
export function subagentBriefing(storage: Storage, scope: Scope, canon: ClientCanon): Offer[] {
  return pack(storage, canon, rules(storage, scope), budgetOf(LIMITS.briefingTokens));
}

/** The request is at one end of a long paste. */
export function searchedPart(prompt: string): string {
  const half = LIMITS.promptChars / 2;
  return prompt.length > LIMITS.promptChars ? `${prompt.slice(0, half)} ${prompt.slice(-half)}` : prompt;
}

/** The few strong matches for a prompt that the reader has not seen. */
export function promptOffers(
  storage: Storage,
  scope: Scope,
  canon: ClientCanon,
  text: string,
  isShown: (entry: MemoryEntry) => boolean,
): Offer[] {
  const query = analyseQuery(storage.catalog.db, text);
  const unseen = strongMatches(storage, query, scope).filter(({ entry }) => !isShown(entry));
  const budget = budgetOf(LIMITS.promptTokens);
  const offers: Offer[] = [];
  for (const { entry, memory } of serve(storage, unseen)) {
    if (canon.isLoaded(memory.body)) continue;
    const line = [PROMPT_CHARS, PROMPT_CHARS / 3]
      .map((size) => entryLine(memory, gist(memory, size, query.terms)))
      .find((candidate) => budget.take(candidate));
    if (line) offers.push({ entry, line });
    if (offers.length === LIMITS.promptMatches) break;
  }
  return offers;
}
