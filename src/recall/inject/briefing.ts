// What a session or a subagent is told as it starts.

import { anchorsOf } from "../../code/anchor-index.ts";
import { LIMITS } from "../../model/limits.ts";
import { oneLine, shorten } from "../../model/text.ts";
import type { Kind } from "../../model/vocabulary.ts";
import { type MemoryEntry, USERS_OWN_RULE } from "../../store/catalog.ts";
import { scopeCondition } from "../../store/scope.ts";
import { vouchedMemory } from "../../store/vouch.ts";
import { type Budget, estimateTokens } from "../budget.ts";
import { entryLine, withWarning } from "../fence.ts";
import { provenFixes } from "./fixes.ts";
import { budgetOf, type Listener, type Offer, pack, SIZES } from "./pack.ts";

/** More than fit, in case some are withheld or too long. */
const CONSIDERED = 30;
const TURNS_LOOKED_BACK = 5;
const LEFT_OFF_PART_CHARS = 240;
const KNOWLEDGE: Kind[] = ["decision", "fact", "project", "refinement"];

function newest({ storage, scope }: Listener, kinds: Kind[]): MemoryEntry[] {
  const inScope = scopeCondition(scope);
  const first = `ORDER BY m.created_ms DESC, m.doc DESC LIMIT ${CONSIDERED}`;
  // Each kind is read from the end of its own index, and the merge stops as soon as it has enough.
  const ofKind = `SELECT m.doc, m.created_ms FROM memories m WHERE m.kind = ? AND m.status = 'active' AND ${inScope.sql}`;
  const merged = `SELECT doc FROM (${kinds.map(() => ofKind).join(" UNION ALL ")} ORDER BY 2 DESC, 1 DESC LIMIT ${CONSIDERED})`;
  return storage.catalog.memories(
    scope,
    `m.doc IN (${merged}) ${first}`,
    ...kinds.flatMap((kind) => [kind, ...inScope.values]),
  );
}

/** The user's own rules come before those that an agent saved. */
function rules(listener: Listener, budget: Budget, reserve: number): Offer[] {
  const own = `${USERS_OWN_RULE} ORDER BY m.created_ms DESC LIMIT ${CONSIDERED}`;
  const entries = [...listener.storage.catalog.memories(listener.scope, own), ...newest(listener, ["preference"])];
  const distinct = [...new Map(entries.map((entry) => [entry.doc, entry])).values()];
  // One long rule must not crowd out many short ones.
  return pack(listener, distinct, { budget, reserve, sizes: distinct.length > 10 ? SIZES.briefing : SIZES.rule });
}

function episodeOffer(
  { storage, judge }: Listener,
  entry: MemoryEntry | undefined,
  lead: string,
  budget: Budget,
): Offer[] {
  const memory = entry?.status === "active" ? vouchedMemory(storage, entry) : undefined;
  const verdict = memory && judge.judge(memory.anchors);
  if (!entry || !memory || !verdict || verdict.freshness === "stale") return [];
  // Each part is cut by itself, so that a long question leaves room for its answer.
  const parts = memory.body
    .split(/\n(?=Concluded: |Files: )/)
    .map((part) => shorten(oneLine(part), LEFT_OFF_PART_CHARS));
  const line = entryLine(memory, withWarning(`${lead} ${parts.slice(0, 3).join(" ")}`, verdict));
  return budget.take(line, LIMITS.briefingTokens / 2) ? [{ entry, line }] : [];
}

/**
 * The latest episode that the reader may see of this line of work, whichever agent's it is. A session often ends in a
 * question, so its last edit is told too.
 */
function leftOff(listener: Listener, ids: string[], budget: Budget): Offer[] {
  const { catalog } = listener.storage;
  const scope = { ...listener.scope, acrossAgents: true };
  const [last] = ids.flatMap((id) => catalog.memories(scope, "m.id = ?", id));
  const offers = episodeOffer(listener, last, "Where work left off.", budget);
  if (!last?.session || offers.length === 0) return offers;
  const turns = `m.session = ? AND m.kind = 'episode' AND m.doc <= ? ORDER BY m.doc DESC LIMIT ${TURNS_LOOKED_BACK}`;
  // An episode's other anchors were found in its words.
  const edit = catalog
    .memories(scope, turns, last.session, last.doc)
    .find(({ doc }) => anchorsOf(catalog.db, doc).some(({ auto }) => !auto));
  return edit?.doc === last.doc
    ? offers
    : [...offers, ...episodeOffer(listener, edit, "The last edit before that.", budget)];
}

/** What a session starts with: the rules, the newest of what is known, and where work left off. */
export function briefing(listener: Listener, latestEpisodes: string[], preamble: string): Offer[] {
  const budget = budgetOf(LIMITS.briefingTokens - estimateTokens(preamble));
  const last = leftOff(listener, latestEpisodes, budget);
  const knowledge = [...provenFixes(listener), ...newest(listener, KNOWLEDGE)];
  const reserve = Math.min(knowledge.length * 100, budget.left / 3);
  return [
    ...rules(listener, budget, reserve),
    ...pack(listener, knowledge, { budget, sizes: SIZES.briefing }),
    ...last,
  ];
}

/** What a subagent starts with. It has its task from its parent, but not the user's rules. */
export function subagentBriefing(listener: Listener): Offer[] {
  return rules(listener, budgetOf(LIMITS.briefingTokens), 0);
}
