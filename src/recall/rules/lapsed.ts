// Finds what has lapsed: rules and fixes that version 0.1.0 captured, and today's would not. A rule's words alone do
// not always show it.

import { instructionOf, isLapsedRule, plainRules } from "../../model/rules.ts";
import type { Memory } from "../../model/schemas/memory.ts";
import { splitSentences } from "../../model/sentences.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import { EVERY_AGENT, firstRevision, type StoreEngine } from "../../store/index.ts";
import { episodeParts } from "../episodes/episode-text.ts";
import { remedyOf } from "../fixes/stored-remedy.ts";

const RUN_BY_A_PROGRAM = `SELECT 1 FROM sessions WHERE agent = ? AND session = ? AND json_valid(facts)
  AND (facts ->> '$.meta.entrypoint' GLOB 'sdk-*' OR facts ->> '$.meta.source' = 'exec')`;
const TOLD_LAPSED = "SELECT 1 FROM told WHERE memory_id = ? AND what = 'lapsed'";

/** The episode of its turn holds the start of the prompt, with a mark in each rule's place. */
function isFromOtherText(engine: StoreEngine, { body, session, created_at }: Memory): boolean {
  const atMs = Date.parse(created_at);
  const entry = engine.catalog.memory(EVERY_AGENT, { session, kind: "episode", createdIn: [[atMs, atMs]] });
  // An import may have reworded the episode since.
  const episode = entry && firstRevision(engine, entry);
  if (!episode) return false;
  const { asked } = episodeParts(episode.body);
  if (asked.startsWith("Implement the following plan:")) return true;
  const [first = ""] = splitSentences(body);
  const sentences = splitSentences(asked.replace(/\[rule\][.!]?/g, `\n${first}\n`));
  // A rule that the episode leaves out opened the prompt, unless the prompt went on past what the episode holds.
  return sentences.includes(first) ? !plainRules(sentences).includes(first) : asked.endsWith("…");
}

type WithState = (read: (state: Database) => unknown) => unknown;

/** Why a memory that was captured as a rule or a fix would not be today. For use inside a read. */
export function whyLapsed(engine: StoreEngine, withState: WithState, memory: Memory): string | undefined {
  const { kind, origin, extra, agent, session } = memory;
  if (kind === "fix") return remedyOf(memory) ? undefined : "what worked next does not show that it mended the error";
  if (isLapsedRule(memory)) return "it is not plainly marked as lasting";
  if (origin !== "captured" || extra?.typed || !instructionOf(memory) || !session) return undefined;
  if (withState((state) => state.get(RUN_BY_A_PROGRAM, agent, session))) return "it is from an unattended run";
  if (isFromOtherText(engine, memory)) return "it is from a plan, or is one requirement of a task";
  // Old sessions are dropped from the state, and episodes may be purged.
  return withState((state) => state.get(TOLD_LAPSED, memory.id))
    ? "it is from a plan, a task or an unattended run"
    : undefined;
}

export const hasLapsed = (engine: StoreEngine, state: Database | undefined, memory: Memory): boolean =>
  whyLapsed(engine, (read) => state && read(state), memory) !== undefined;
