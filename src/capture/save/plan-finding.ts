import { instructionOf } from "../../model/rules.ts";
import type { Anchor, Memory } from "../../model/schemas/memory.ts";
import { OUTSIDE_TAG } from "../../model/vocabulary.ts";
import type { RuleNews } from "../../recall/rules/notices.ts";
import { type Current, type MemoryPlan, planAcceptance, planRemember } from "../../store/index.ts";
import { decisionWithoutRules } from "../decisions/decision.ts";
import { planDecision } from "../decisions/plan-decision.ts";
import { withoutRules } from "../extract/episode.ts";
import { type Finding, sourceKey } from "../extract/finding.ts";
import { inSession, planPlainRule } from "../rules/plan-rule.ts";
import { planRewind } from "../sessions/rewind.ts";

export interface Kept {
  id: string;
  isNew: boolean;
  /** What the user is to be told of their rules. */
  news?: [RuleNews, id: string][];
}

/** Version 0.1.0 left such a reply out, and said so in its place. */
const isAfterOutsideText = ({ tags, body }: Memory): boolean =>
  tags.includes(OUTSIDE_TAG) || body.includes("Concluded: (left out, because the session had read outside text)");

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

/**
 * A fix that waits for review because it followed outside text is accepted once another session finds it without any.
 */
function planFixAgain(memories: MemoryPlan, finding: Finding, known: Current, anchors: Anchor[]): Kept | undefined {
  const { id, status } = known.memory;
  if (known.forgotten || known.withheld) return undefined;
  // An import, or a fork, may give the same moment without the outside text that only hooks saw.
  const isSameMoment = finding.at === known.memory.created_at || known.memory.session === memories.caller.session;
  if (status !== "candidate" || memories.caller.needsReview || isSameMoment) return { id, isNew: false };
  planAcceptance(memories, id);
  return { ...save(memories, finding, anchors), isNew: true };
}

/** Takes the rules that the agent has quoted out of an episode or a decision. Only the store knows which those are. */
function withoutQuotedRules(memories: MemoryPlan, finding: Finding): Finding | undefined {
  if (finding.type !== "episode" && finding.type !== "decision") return finding;
  const rules = inSession(memories).flatMap(({ memory }) => (memory.extra?.typed && instructionOf(memory)) || []);
  const body = (finding.type === "episode" ? withoutRules : decisionWithoutRules)(finding.body, rules);
  return body ? { ...finding, body } : undefined;
}

/** Adds a finding to the plan, unless the store already holds it or someone has retired it. */
export function planFinding(memories: MemoryPlan, found: Finding, anchors: Anchor[]): Kept | undefined {
  const finding = withoutQuotedRules(memories, found);
  if (!finding) return undefined;
  if (finding.type === "rewind") return { id: "", isNew: false, news: planRewind(memories, finding) };
  if (finding.type === "decision") return planDecision(memories, finding, anchors);
  if (finding.type === "rule") {
    const planned = planPlainRule(memories, finding, anchors);
    return planned && { id: planned.rule.memory.id, isNew: planned.isNew, news: planned.news };
  }
  const known = memories.byKey(finding.key);
  const duplicates = memories
    .withText(finding.body, { keyless: false })
    .filter(({ memory }) => memory.audience === "project" || memory.agent === finding.agent);
  if (duplicates.some(({ forgotten }) => forgotten)) return undefined;
  if (finding.type === "fix" && known) return planFixAgain(memories, finding, known, anchors);
  const [duplicate] = duplicates;
  if (duplicate) return { id: duplicate.memory.id, isNew: false };
  if (!known) return save(memories, finding, anchors);
  if (finding.type === "note") {
    // Rejecting one version of a page does not reject all that is ever written there.
    const isOpen = !known.forgotten && known.memory.status !== "superseded";
    return save(memories, isOpen ? finding : { ...finding, key: sourceKey(finding.key, finding.body) }, anchors);
  }
  // More of a turn revises its episode, but never one that has been forgotten or edited.
  const isOurs = !known.forgotten && !known.withheld && known.memory.origin === "captured";
  // Only hooks see what a subagent has read, so a backfill must not take away a mark that they gave.
  const losesMark = isAfterOutsideText(known.memory) && !finding.isExposed;
  return isOurs && finding.type === "episode" && !losesMark ? save(memories, finding, anchors) : undefined;
}
