import { isRecordedAfter } from "../model/dates.ts";
import type { Anchor } from "../model/schemas.ts";
import { analyseQuery } from "../recall/query.ts";
import { rank } from "../recall/rank.ts";
import { planAcceptance } from "../store/inbox.ts";
import type { Current, MemoryPlan } from "../store/memory-plan.ts";
import { planRemember } from "../store/remember.ts";
import { leavesOutReply } from "./episode.ts";
import { type Finding, sourceKey } from "./finding.ts";
import { corrects, restates, withdrawnIn } from "./rules/conflict.ts";
import { rivalsOf } from "./rules/rivals.ts";

const RELATED_RULES = { candidates: 20, postings: 20_000 };

export interface Kept {
  id: string;
  isNew: boolean;
}

const isActive = ({ forgotten, memory }: Current): boolean => !forgotten && memory.status === "active";

function byKey(memories: MemoryPlan, key: string): Current | undefined {
  const id = memories.idOfKey(key);
  return id === undefined ? undefined : memories.byId(id);
}

function save(memories: MemoryPlan, finding: Finding, anchors: Anchor[]): Kept {
  const { key, kind, title, body, tags, at } = finding;
  const { id, outcome } = planRemember(memories, {
    key,
    kind,
    title,
    body,
    tags,
    created_at: at,
    anchors,
    hasGivenAnchors: false,
  });
  return { id, isNew: outcome !== "unchanged" };
}

function relatedRules(memories: MemoryPlan, text: string): Current[] {
  const { catalog } = memories.storage;
  const scope = { ...memories.scope, kind: "preference" as const };
  // "We've moved to pnpm" shares no word with "Always use npm".
  const rivals = text
    .toLowerCase()
    .split(/[^\w-]+/)
    .flatMap((word) => rivalsOf(word)?.names ?? []);
  const { ranked } = rank(catalog.db, analyseQuery(catalog.db, [text, ...rivals].join(" ")), scope, RELATED_RULES);
  const entries = catalog.memories({ ...scope, docs: ranked.map(({ doc }) => doc) }, "1");
  const ids = new Set([...entries.map(({ id }) => id), ...memories.plannedIds("preference")]);
  return [...ids].map((id) => memories.byId(id)).filter((rule) => isActive(rule) && !rule.withheld);
}

/** Past sessions are read in any order, so "later" goes by when the user said it. */
function planRule(memories: MemoryPlan, finding: Finding, anchors: Anchor[], twins: Current[]): Kept | undefined {
  const saidMs = Date.parse(finding.at ?? memories.plan.now);
  const isLater = ({ memory }: Current): boolean => isRecordedAfter(Date.parse(memory.created_at), saidMs, Date.now());
  const related = relatedRules(memories, finding.body);
  const matches = related.filter((rule) => !isLater(rule) && corrects(finding.body, rule.memory.body));
  // "Drop the test rule" means one rule, and does not say which of several.
  const corrected = matches.length > 1 && withdrawnIn(finding.body).length > 0 ? [] : matches;
  if (finding.onlyIfCorrects && corrected.length === 0) return undefined;
  const waiting = twins.find(({ memory }) => memory.status === "candidate");
  if (waiting) return { id: planAcceptance(memories, waiting.memory.id).id, isNew: true };
  const restated = related.find((rule) => restates(finding.body, rule.memory.body));
  if (restated) return { id: restated.memory.id, isNew: false };
  if (related.some((rule) => isLater(rule) && corrects(rule.memory.body, finding.body))) return undefined;
  // A teammate's successor may never have been shared.
  const successors = twins.flatMap(({ memory }) => (memory.superseded_by && memories.find(memory.superseded_by)) || []);
  if (successors.some(isLater)) return undefined;

  const kept = save(memories, finding, anchors);
  if (corrected.length === 0 || !kept.isNew) return kept;
  memories.revise(memories.byId(kept.id), { supersedes: corrected.map(({ memory }) => memory.id) });
  for (const rule of corrected) memories.revise(rule, { status: "superseded", superseded_by: kept.id });
  return kept;
}

/** A fix that waits because it followed outside text is vouched for by a session that finds it alone, in its own words. */
function planFixAgain(memories: MemoryPlan, finding: Finding, known: Current, anchors: Anchor[]): Kept | undefined {
  const { id, status } = known.memory;
  if (known.forgotten || known.withheld) return undefined;
  // An import, or a fork, may give the same moment without the outside text that only hooks saw.
  const isSameMoment = finding.at === known.memory.created_at || known.memory.session === memories.caller.session;
  if (status !== "candidate" || memories.caller.needsReview || isSameMoment) return { id, isNew: false };
  planAcceptance(memories, id);
  return { ...save(memories, finding, anchors), isNew: true };
}

/** Adds a finding to the plan, unless the store already holds it or someone has retired it. */
export function planFinding(memories: MemoryPlan, finding: Finding, anchors: Anchor[]): Kept | undefined {
  const known = byKey(memories, finding.key);
  const twins = memories
    .withText(finding.body, { keyless: false })
    .filter(({ memory }) => memory.audience === "project" || memory.agent === finding.agent);
  if (twins.some(({ forgotten }) => forgotten)) return undefined;
  if (finding.type === "rule" && known) return undefined;
  if (finding.type === "fix" && known) return planFixAgain(memories, finding, known, anchors);
  const twin = finding.type === "rule" ? twins.find(isActive) : twins[0];
  if (twin) return { id: twin.memory.id, isNew: false };
  if (finding.type === "rule") return planRule(memories, finding, anchors, twins);
  if (!known) return save(memories, finding, anchors);
  if (finding.type === "note") {
    // Rejecting one version of a page does not reject all that is ever written there.
    const isOpen = !known.forgotten && known.memory.status !== "superseded";
    return save(memories, isOpen ? finding : { ...finding, key: sourceKey(finding.key, finding.body) }, anchors);
  }
  // More of a turn revises its episode, but never one that has been forgotten or edited.
  const isOurs = !known.forgotten && !known.withheld && known.memory.origin === "captured";
  // Only hooks see what a subagent has read, so a backfill must not put back a reply that they left out.
  const restoresReply = leavesOutReply(known.memory.body) && !finding.isExposed;
  return isOurs && finding.type === "episode" && !restoresReply ? save(memories, finding, anchors) : undefined;
}
