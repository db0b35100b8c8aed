// Turns that the user has taken back leave nothing behind.
import type { MemoryPlan } from "../store/memory-plan.ts";
import { reinstate } from "../store/undo.ts";
import { type Finding, sourceKey } from "./finding.ts";
import { inSession, isActive, type RuleOutcome, sentencesIn } from "./rules/plan-rule.ts";

/** Leaves out the episodes and rules of turns that a later finding takes back. */
export function withoutUndone(findings: Finding[]): Finding[] {
  const keysOf = ({ turns, sentences }: NonNullable<Finding["undone"]>): string[] =>
    turns.flatMap((turn) => [turn, ...sentences.map((sentence) => sourceKey(turn, sentence))]);
  const keys = new Set(findings.flatMap(({ undone }) => (undone ? keysOf(undone) : [])));
  return findings.filter(({ key }) => !keys.has(key));
}

/** Forgets what came of turns that the user has taken back: their episodes, and the rules that they stated. */
export function planRewind(memories: MemoryPlan, { key, undone }: Finding): RuleOutcome["news"] {
  const own = inSession(memories);
  // A rule that has been typed again since must outlast a second reading of this rewind.
  const isDone = own.some(({ memory }) => memory.extra?.rewound === key);
  const rules = own.filter(
    (rule) =>
      !isDone &&
      isActive(rule) &&
      rule.memory.extra?.typed &&
      sentencesIn(rule.memory).some((hash) => undone?.sentences.includes(hash)),
  );
  for (const rule of rules) {
    memories.revise(rule, { extra: { ...rule.memory.extra, rewound: key } });
    reinstate(memories, rule.memory, []);
    memories.forget(rule.memory.id, "its turn was rewound");
  }
  for (const id of undone?.turns.flatMap((turn) => memories.idOfKey(turn) ?? []) ?? []) {
    const episode = memories.find(id);
    if (episode && !episode.forgotten && episode.memory.origin === "captured")
      memories.forget(id, "its turn was rewound");
  }
  return rules.map(({ memory }) => ["rewound", memory.id]);
}
