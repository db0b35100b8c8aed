// Plans a save that may touch the user's rules. Only a quote of the user's own words can make a rule or retire one.

import {
  isActive,
  planTypedRule,
  type RuleOutcome,
  restatedRule,
  touchedByRule,
  withWording,
} from "../../capture/rules/plan-rule.ts";
import type { Quoted } from "../../capture/rules/quote.ts";
import { ownerOnly } from "../../model/caller.ts";
import { KedgeError } from "../../model/errors.ts";
import { includesGuard, widenedGuard } from "../../model/guards.ts";
import { instructionOf } from "../../model/rules.ts";
import type { Memory } from "../../model/schemas/memory.ts";
import { OUTSIDE_TAG } from "../../model/vocabulary.ts";
import { topicTerms } from "../../recall/episodes/topic-terms.ts";
import type { RuleNews } from "../../recall/rules/notices.ts";
import {
  type AnchoredRequest,
  type Current,
  type MemoryPlan,
  type Outcome,
  outcomeOf,
  planRemember,
  proposeSuperseding,
  readHistory,
  ruleParts,
  Scrubber,
  scrubRequest,
  toReplace,
} from "../../store/index.ts";
import type { ProjectCopy, Saved } from "./writing.ts";

/** What is known of the session that a save comes from. */
export interface SaveContext {
  quoted: Quoted | undefined;
  /** For a personal save: the project's rules of the quoted sentence. */
  copies?: ProjectCopy[];
  isUnattended: boolean;
  /** Why the session's saves must wait for the owner. */
  review: string | undefined;
}

export interface Planned {
  isPinned?: boolean;
  outcome: Outcome;
  review?: string | undefined;
  /** Why the memory that this save was to supersede is still served. */
  not_replaced?: string | undefined;
  news?: [RuleNews, id: string][];
  dropped?: Saved["dropped"];
  copies?: ProjectCopy[];
}

const HAS_GUARD = "that rule has a guard, which only the owner can lift";

/** Why a quote is not enough to retire a rule; undefined if it is. */
export const whyNotRetire = ({ isThisTurn }: Quoted, review: string | undefined): string | undefined =>
  review ?? (isThisTurn ? undefined : "the quote is not from this turn");

/** Whether the user has just typed this rule, in the quote's session, and it has not been shared. */
const isJustTyped = (rule: Current, { isThisTurn, session }: Quoted): boolean =>
  isThisTurn && isActive(rule) && rule.memory.session === session && rule.memory.sync_class === "private";

/** Whether the rule once had more of a guard, which only the owner can have taken away. */
function wasLoosened(memories: MemoryPlan, { rule: { memory }, isNew }: RuleOutcome): boolean {
  const entry = isNew ? undefined : memories.engine.catalog.memoryById(memory.id);
  const history = entry ? readHistory(memories.engine, entry) : [];
  return history.some((change) => !includesGuard(memory.guard, change.memory?.guard));
}

/**
 * Gives a rule the paths and guard that the agent has sent with its quote. Paths would hide the rule from other work, so
 * only one that was just typed takes them. A guard waits for the owner after outside text, where it would block, and
 * where the owner has loosened one before.
 */
function withProposedParts(
  memories: MemoryPlan,
  saved: RuleOutcome,
  request: AnchoredRequest,
  quoted: Quoted,
  review: string | undefined,
): RuleOutcome {
  const { memory } = saved.rule;
  const isWaiting = memory.status === "candidate";
  const mayNarrow =
    isWaiting || (!review && memory.origin === "captured" && !memory.paths && isJustTyped(saved.rule, quoted));
  const changes: Partial<Memory> = ruleParts(memory, { paths: mayNarrow ? request.paths : undefined });
  const guard = request.guard && widenedGuard(memory.guard, request.guard);
  if (guard && !includesGuard(memory.guard, guard)) {
    if (isWaiting || (!review && !guard.block && !wasLoosened(memories, saved))) changes.guard = guard;
    else if (!includesGuard(memory.extra?.proposed_guard, guard))
      changes.extra = { ...memory.extra, proposed_guard: guard };
  }
  if (Object.keys(changes).length === 0) return saved;
  const isNews = !isWaiting && (changes.guard || changes.paths);
  return { ...saved, rule: memories.revise(saved.rule, changes), news: isNews ? [["kept", memory.id]] : saved.news };
}

function planQuoted(
  base: MemoryPlan,
  request: AnchoredRequest,
  quoted: Quoted,
  { review, copies }: SaveContext,
): Planned {
  if (request.classification || topicTerms(quoted.text).length === 0) {
    const fault = request.classification ? "A rule cannot be restricted." : '"quote" states no rule by itself.';
    throw new KedgeError("INVALID_INPUT", fault, 'Quote the sentence that states it, or leave out "quote".');
  }
  const scrub = new Scrubber(base.engine);
  const { body, title, tags, key, anchors, hasGivenAnchors, share } = scrubRequest(request, scrub);
  const caller = { origin: "captured" as const, agent: base.actor, session: quoted.session };
  // Under review, a quote can make a new rule, but cannot change or bring back an earlier one.
  const touched = review === undefined ? [] : touchedByRule(base.as(caller), quoted.text, body);
  const needsReview = base.engine.settings.review === "all" || touched.some((rule) => !isJustTyped(rule, quoted));
  const memories = base.as({ ...caller, needsReview });
  const firstSeq = memories.plan.nextSeq;
  // A key that is taken passes to this rule only if its holder is replaced.
  const holder = key && memories.idOfKey(key);
  // The user's sentence is trusted whatever the session has read. The agent's words may come from a web page.
  const labels = review !== undefined && !needsReview ? { tags: [OUTSIDE_TAG], share: false } : { title, tags, share };
  const isTrusted = review === undefined || needsReview;
  const parts = isTrusted && { paths: request.paths, guard: request.guard };
  const fields = { body, ...labels, ...parts, key: holder ? undefined : key, anchors, hasGivenAnchors };
  const typed = planTypedRule(memories, quoted.text, { ...fields, projectCopies: copies?.map(({ id }) => id) });
  const saved = withProposedParts(memories, typed, request, quoted, review);
  const id = request.supersedes ?? holder;
  const old = id && id !== saved.rule.memory.id ? toReplace(memories, id, saved.rule) : undefined;
  const planned = (rule: Current): Planned => ({
    outcome: outcomeOf(rule, firstSeq, scrub.kinds),
    review,
    news: saved.news,
    ...(copies?.length && { copies }),
  });
  if (!old) return planned(saved.rule);

  const isRule = instructionOf(old.memory) !== undefined;
  const not_replaced = old.memory.guard ? HAS_GUARD : isRule ? whyNotRetire(quoted, review) : review;
  // A hub retires whatever a shared memory names in `supersedes`.
  if (not_replaced && isActive(saved.rule) && (needsReview || saved.rule.memory.sync_class === "shareable")) {
    return { ...planned(proposeSuperseding(base, old, saved.rule.memory.id)), review: not_replaced };
  }
  const supersedes = [...new Set([...(saved.rule.memory.supersedes ?? []), old.memory.id])];
  const rule = memories.revise(saved.rule, { supersedes });
  if (not_replaced) return { ...planned(rule), not_replaced };
  const givesKey = old.memory.id === holder;
  memories.revise(old, { status: "superseded", superseded_by: rule.memory.id, ...(givesKey && { key: undefined }) });
  return {
    ...planned(givesKey ? memories.revise(rule, { key }) : rule),
    ...(isRule && { news: [["replaced", old.memory.id]] }),
  };
}

function planWords(memories: MemoryPlan, request: AnchoredRequest, context: SaveContext): Planned {
  const { quoted, isUnattended, review } = context;
  if (request.guard?.block) ownerOnly(memories.caller, "set a guard that blocks");
  if (request.guard && memories.caller.agent !== undefined && !quoted && !isUnattended) {
    const remedy = 'Give the sentence in which the user stated it as "quote", or leave out the guard.';
    throw new KedgeError("INVALID_INPUT", "An agent can guard only a rule that the user has stated.", remedy);
  }
  if (quoted) return planQuoted(memories, request, quoted, context);
  const asCandidate = (reason: string): Planned => ({
    outcome: planRemember(memories.as({ ...memories.caller, needsReview: true }), request),
    review: reason,
  });
  if (memories.caller.agent === undefined || review) return { outcome: planRemember(memories, request), review };
  if (isUnattended) return asCandidate("no person is in this session to state a rule");
  const target = request.supersedes ?? (request.key && memories.idOfKey(request.key));
  const old = target ? memories.find(target) : undefined;
  if (old && instructionOf(old.memory) !== undefined)
    return asCandidate("it would replace a rule of the user's, with no quote of theirs");
  const isPlain = request.kind === "preference" && !target && !request.key && !request.classification;
  const rule = isPlain && restatedRule(memories, request.body);
  if (!rule) return { outcome: planRemember(memories, request) };
  const firstSeq = memories.plan.nextSeq;
  const scrub = new Scrubber(memories.engine);
  const worded = withWording(memories, rule, scrub.body(request.body));
  return { outcome: outcomeOf(worded, firstSeq, scrub.kinds) };
}

/** A successor may say the opposite, so it inherits neither paths nor a guard. Whoever saved it is told of the loss. */
export function planSave(memories: MemoryPlan, request: AnchoredRequest, context: SaveContext): Planned {
  const planned = planWords(memories, request, context);
  const { id, paths, guard } = planned.outcome.memory;
  const old = request.supersedes ? memories.find(request.supersedes)?.memory : undefined;
  if (old?.superseded_by !== id) return planned;
  const dropped = {
    paths: paths ? undefined : old.paths,
    guard: includesGuard(guard, old.guard) ? undefined : old.guard,
  };
  return dropped.paths || dropped.guard ? { ...planned, dropped } : planned;
}
