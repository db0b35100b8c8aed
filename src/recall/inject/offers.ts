// Chooses what to inject for a prompt, or for a file that the agent has opened.

import type { PromptSource } from "../../model/hook-event.ts";
import { LIMITS } from "../../model/limits.ts";
import { KINDS } from "../../model/vocabulary.ts";
import type { MemoryFilter } from "../../store/index.ts";
import { earlierWork, isFromSession } from "../decisions/earlier-work.ts";
import { nextTask, type SessionTask, saveTask, taskIn } from "../decisions/session-task.ts";
import { taskOf } from "../decisions/task-fit.ts";
import { isTopical } from "../episodes/topic-terms.ts";
import { analyseQuestion } from "../rank/query.ts";
import { cosinesTo } from "../semantic/prompt-meaning.ts";
import { byMeaning, isOffSubject } from "./by-meaning.ts";
import { bestOffers, type EarlierOffer } from "./earlier-offers.ts";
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

/** The few strong matches for a prompt that the reader has not seen. The weaker ones are kept for when a file is opened. */
export function promptOffers(
  target: InjectionTarget,
  text: string,
  isPlan: boolean,
): { notes: Offer[]; earlier: EarlierOffer[] } {
  const { engine, scope, shown, session, meaning } = target;
  const query = analyseQuestion(engine.catalog.db, text);
  const ranked = rankForHook(engine, query, scope, target.rankingContext(), meaning);
  const docs = ranked.map(({ doc }) => doc);
  const cosines = meaning ? cosinesTo(engine.catalog.db, meaning, docs) : new Map<number, number>();
  const search = { engine, scope, query, ranked, cosines };
  const saved = ranked.filter(({ candidate }) => !isFromSession(candidate));
  const chosen = byMeaning(strongMatches(engine, query, scope, saved), meaning, search);
  const unseen = chosen.filter((entry) => !shown.has(entry));
  const budget = budgetOf(LIMITS.promptTokens);
  const notes = pack(target, unseen, { budget, sizes: SIZES.match, most: LIMITS.promptMatches, terms: query.terms });

  const before = taskIn(session);
  const asked = taskOf(text, { isPlan, opensSession: !before });
  // A session needs no reminder of its own turns.
  const turns = ranked.flatMap(({ candidate }) =>
    isFromSession(candidate) && candidate.session !== session.session && !isOffSubject(search, candidate.doc)
      ? candidate
      : [],
  );
  const matches = earlierWork(engine, scope, text, asked, turns);
  const near = saved.filter(({ matched }) => matched.filter(({ term }) => isTopical(term)).length >= 2);
  const task = nextTask(before, { matches, notes: near.map(({ candidate }) => candidate.id) }, asked.counts.size);
  saveTask(session, task);
  return { notes, earlier: bestOffers(target, task, matches) };
}

/** The notes on a file that the reader has just opened: those that match the task in full, then rules and decisions. */
export function fileOffers(target: InjectionTarget, path: string, docs: number[], task?: SessionTask): Offer[] {
  if (docs.length === 0) return [];
  const { engine, scope, shown } = target;
  const filter: MemoryFilter = {
    status: "active",
    kind: KINDS.filter((kind) => kind !== "episode"),
    without: { kind: "decision", origin: "captured" },
    first: { kind: ["preference", "decision"] },
    order: "newest",
    limit: CONSIDERED_FOR_FILE,
  };
  const unseen = engine.catalog.memories({ ...scope, docs }, filter).filter((entry) => !shown.has(entry));
  const matching = (task?.notes ?? []).flatMap((id) => unseen.filter((entry) => entry.id === id));
  const spent = shown.spentOnFiles(path);
  const budget = budgetOf(LIMITS.fileTokensPerSession - spent.tokens);
  const ordered = [...new Set([...matching, ...unseen])];
  const whole = new Set(matching.map(({ id }) => id));
  return pack(target, ordered, { budget, sizes: SIZES.file, whole, most: LIMITS.fileMatches - spent.memories });
}
