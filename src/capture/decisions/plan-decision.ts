// Saves a captured decision, or revises it as its subject goes on.
import type { Anchor } from "../../model/schemas/memory.ts";
import { isCapturedDecision } from "../../model/session-record.ts";
import { amendsDecision } from "../../recall/decisions/same-subject.ts";
import { shareIn, topicTerms } from "../../recall/episodes/topic-terms.ts";
import { type Current, type MemoryPlan, planRemember } from "../../store/index.ts";
import type { Finding } from "../extract/finding.ts";

const MOST_COMPARED = 20;
/** The share of the agent's terms that the turns must have, for its sentence to be about them. */
const SAME_SUBJECT = 1 / 3;

const isOurs = ({ forgotten, withheld, memory }: Current): boolean =>
  !forgotten && !withheld && memory.status !== "superseded" && isCapturedDecision(memory);

/** Whether the session's agent has put the decision in its own words since the turn that settled it. */
function isAnswered(memories: MemoryPlan, { body, at }: Finding): boolean {
  const { engine, scope, caller } = memories;
  const filter = { session: caller.session ?? "", kind: "decision", order: "newest", limit: MOST_COMPARED } as const;
  const said = new Set(topicTerms(body));
  return engine.catalog.memories(scope, filter).some(({ id, created_ms }) => {
    const { memory } = memories.byId(id);
    if (memory.origin !== "agent" || created_ms < Date.parse(at ?? "")) return false;
    return shareIn(topicTerms(memory.body), said) >= SAME_SUBJECT;
  });
}

export function planDecision(memories: MemoryPlan, finding: Finding, anchors: Anchor[]) {
  const { key, kind, body, tags, at, replaces, turns = [] } = finding;
  const known = memories.byKey(key);
  const earlier = replaces === undefined ? undefined : memories.byKey(replaces);
  if ([known, earlier].some((one) => one && !isOurs(one)) || isAnswered(memories, finding)) return undefined;
  // A new decision would bring back the words of a turn that was forgotten.
  if (!known && turns.some((turn) => memories.byKey(turn)?.forgotten)) return undefined;
  if (earlier?.memory.body === body) return undefined;
  const isRevision = known !== undefined || earlier !== undefined;
  if (finding.onlyIfAmends && !isRevision && !amendsDecision(memories.engine, memories.scope, { ...finding, anchors }))
    return undefined;
  const { id, outcome } = planRemember(memories, {
    ...{ key, kind, body, tags, anchors, created_at: at, hasGivenAnchors: false },
    turns: turns.flatMap((turn) => memories.idOfKey(turn) ?? []),
    supersedes: earlier?.memory.id,
  });
  return { id, isNew: outcome !== "unchanged" };
}
