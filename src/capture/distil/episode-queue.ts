// Chooses which episodes to send to the distiller next, and groups them into calls.
import { saysTitle } from "../../model/text.ts";
import {
  EVERY_AGENT,
  type MemoryEntry,
  type MemoryFilter,
  type StoreEngine,
  verifiedMemory,
} from "../../store/index.ts";
import type { Episode } from "./model-proposals.ts";
import type { RunLog } from "./run-log.ts";

const EPISODES_PER_CALL = 8;
const CHARS_PER_CALL = 24_000;
const TRIES = 3;

const servedEpisodes = ({ catalog }: StoreEngine, filter: MemoryFilter): MemoryEntry[] =>
  catalog.memories(EVERY_AGENT, { ...filter, kind: "episode", status: "active" }).filter(({ live }) => live);

/** False once the episode has been forgotten or edited. */
export function isCurrent(engine: StoreEngine, { id, seq }: { id: string; seq: number }): boolean {
  return servedEpisodes(engine, { id }).some((entry) => entry.seq === seq);
}

/** The episodes that are not yet distilled, newest first, after which come those that have failed before. */
export function listQueue(engine: StoreEngine, runLog: RunLog): { waiting: MemoryEntry[]; givenUp: number } {
  const open = servedEpisodes(engine, { order: "newest" })
    .map((entry) => ({ entry, ...runLog.stateOf(entry) }))
    .filter(({ done }) => !done);
  const waiting = open.filter(({ failures }) => failures < TRIES).sort((a, b) => a.failures - b.failures);
  return { waiting: waiting.map(({ entry }) => entry), givenUp: open.length - waiting.length };
}

function load(engine: StoreEngine, entry: MemoryEntry): Episode | undefined {
  const memory = isCurrent(engine, entry) ? verifiedMemory(engine, entry) : undefined;
  if (!memory) return undefined;
  const { id, agent, session, title, body } = memory;
  // Redact again, because the owner may have added patterns since the episode was saved.
  const { text } = engine.redact(saysTitle(body, title) ? body : `${title}\n\n${body}`);
  return { id, seq: entry.seq, agent, session, text };
}

/** Takes one call's episodes off the front of `waiting`. One that has failed goes alone, so it spoils no others. */
export function takeBatch(engine: StoreEngine, runLog: RunLog, waiting: MemoryEntry[]): Episode[] {
  const batch: Episode[] = [];
  let chars = 0;
  for (let entry = waiting[0]; entry && batch.length < EPISODES_PER_CALL; entry = waiting[0]) {
    const episode = load(engine, entry);
    const hasFailed = runLog.stateOf(entry).failures > 0;
    if (episode) {
      chars += episode.text.length;
      // In a shared call, one isolated agent's words could end up in another's memory.
      const isApart = engine.settings.isolate_agents && episode.agent !== batch[0]?.agent;
      if (batch.length > 0 && (hasFailed || isApart || chars > CHARS_PER_CALL)) break;
      batch.push(episode);
    }
    waiting.shift();
  }
  return batch;
}
