import type { Memory } from "../../model/schemas/memory.ts";
import { isAmendable, laterMemory } from "../../recall/decisions/same-subject.ts";
import type { Match } from "../../recall/search.ts";
import type { Scope, StoreEngine } from "../../store/index.ts";

/** Each costs a search of its own, and nobody takes a hit further down for the answer. */
const MOST_FOLLOWED = 10;

/**
 * Puts the latest word on a subject before the decision or turn that it follows, which then names it. `serve` gives a
 * match that the search did not find, unless that may not be served.
 */
export async function latestFirst<Served extends Match & { memory: Memory }>(
  engine: StoreEngine,
  scope: Scope,
  matches: Served[],
  serve: (match: Match) => Promise<Served | undefined>,
): Promise<(Served & { later?: string })[]> {
  const placed = new Map<string, Served & { later?: string }>();
  const place = async (match: Served, isFollowed: boolean): Promise<void> => {
    const { memory, score, why } = match;
    if (placed.has(memory.id)) return;
    // What was asked for by its id or key keeps the first place.
    const entry = isFollowed && !why.name && isAmendable(memory) ? laterMemory(engine, scope, memory) : undefined;
    const later =
      entry && (matches.find((other) => other.entry.id === entry.id) ?? (await serve({ entry, score, why })));
    // A turn leads to its own decision, which a later session may in turn have reversed.
    if (later) await place(later, memory.kind === "episode" && later.memory.kind === "decision");
    placed.set(memory.id, later ? { ...match, later: later.memory.id } : match);
  };
  for (const [at, match] of matches.entries()) await place(match, at < MOST_FOLLOWED);
  return [...placed.values()];
}
