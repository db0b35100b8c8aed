// Finds lapsed rules: those that version 0.1.0 took from plans, task requirements and scripts, as today's would not.
// Their words alone do not always show it.

import { instructionOf, isLapsedRule, plainRules } from "../../model/rules.ts";
import type { Memory } from "../../model/schemas/memory.ts";
import { splitSentences } from "../../model/sentences.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import { EVERY_AGENT, type StoreEngine, verifiedMemory } from "../../store/index.ts";
import { episodeParts } from "../episodes/episode-text.ts";

const RUN_BY_A_PROGRAM = `SELECT 1 FROM sessions WHERE agent = ? AND session = ? AND json_valid(facts)
  AND (facts ->> '$.meta.entrypoint' GLOB 'sdk-*' OR facts ->> '$.meta.source' = 'exec')`;

/** The episode of its turn holds the start of the prompt, with a mark in each rule's place. */
function isFromOtherText(engine: StoreEngine, { body, session, created_at }: Memory): boolean {
  const atMs = Date.parse(created_at);
  const entry = engine.catalog.memory(EVERY_AGENT, { session, kind: "episode", createdIn: [[atMs, atMs]] });
  const episode = entry && verifiedMemory(engine, entry);
  if (!episode) return false;
  const { asked } = episodeParts(episode.body);
  if (asked.startsWith("Implement the following plan:")) return true;
  const [first = ""] = splitSentences(body);
  const sentences = splitSentences(asked.replace(/\[rule\][.!]?/g, `\n${first}\n`));
  // A rule that the episode leaves out opened the prompt, unless the prompt went on past what the episode holds.
  return sentences.includes(first) ? !plainRules(sentences).includes(first) : asked.endsWith("…");
}

/** Whether the memory was captured as a rule, but would not be today. For use inside a read. */
export function hasLapsed(engine: StoreEngine, state: Database | undefined, memory: Memory): boolean {
  if (isLapsedRule(memory)) return true;
  if (memory.origin !== "captured" || memory.extra?.typed || !instructionOf(memory) || !memory.session) return false;
  return !!state?.get(RUN_BY_A_PROGRAM, memory.agent, memory.session) || isFromOtherText(engine, memory);
}
