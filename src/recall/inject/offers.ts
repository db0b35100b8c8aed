// Chooses the memories to inject for a prompt, or for a file that the agent has opened.

import type { PromptSource } from "../../model/hook-event.ts";
import { LIMITS } from "../../model/limits.ts";
import { KINDS } from "../../model/vocabulary.ts";
import type { MemoryFilter } from "../../store/index.ts";
import { episodeMatches } from "../episodes/episode-matches.ts";
import { analyseQuestion } from "../rank/query.ts";
import { byMeaning } from "./by-meaning.ts";
import { budgetOf, type InjectionTarget, type Offer, pack, SIZES } from "./pack.ts";
import { rankForHook, strongMatches } from "./strong-matches.ts";

/** One edit can make most of a file's memories stale. */
const CONSIDERED_FOR_FILE = 200;

/** The request is at one end of a long paste, and a plan says what it is for at its start. */
export function searchedPart(prompt: string, source?: PromptSource): string {
  if (source === "plan") return prompt.slice(prompt.indexOf("\n") + 1, LIMITS.promptChars * 0.6);
  const half = LIMITS.promptChars / 2;
  return prompt.length > LIMITS.promptChars ? `${prompt.slice(0, half)} ${prompt.slice(-half)}` : prompt;
}

/** The few strong matches for a prompt that the reader has not seen. */
export function promptOffers(target: InjectionTarget, text: string): Offer[] {
  const { engine, scope, shown } = target;
  const query = analyseQuestion(engine.catalog.db, text);
  const ranked = rankForHook(engine, query, scope, target.rankingContext(), target.meaning);
  const notes = ranked.filter(({ candidate }) => candidate.kind !== "episode");
  const matches = [
    ...strongMatches(engine, query, scope, notes),
    ...episodeMatches(target, text, ranked, query.documents),
  ];
  const chosen = byMeaning(matches, target.meaning, { engine, scope, query, ranked });
  const unseen = chosen.filter((entry) => !shown.has(entry));
  const budget = budgetOf(LIMITS.promptTokens);
  return pack(target, unseen, { budget, sizes: SIZES.match, most: LIMITS.promptMatches, terms: query.terms });
}

/** What is tied to a file that the reader has just opened: the rules and decisions first, then the newest. */
export function fileOffers(target: InjectionTarget, path: string, docs: number[]): Offer[] {
  if (docs.length === 0) return [];
  const { engine, scope, shown } = target;
  const filter: MemoryFilter = {
    status: "active",
    kind: KINDS.filter((kind) => kind !== "episode"),
    first: { kind: ["preference", "decision"] },
    order: "newest",
    limit: CONSIDERED_FOR_FILE,
  };
  const unseen = engine.catalog.memories({ ...scope, docs }, filter).filter((entry) => !shown.has(entry));
  const spent = shown.spentOnFiles(path);
  const budget = budgetOf(LIMITS.fileTokensPerSession - spent.tokens);
  return pack(target, unseen, { budget, sizes: SIZES.match, most: LIMITS.fileMatches - spent.memories });
}
