import { EVERY_AGENT, findMemory, readHistory, type StoreEngine } from "../store/index.ts";
import type { Subject } from "./snapshot.ts";

/** A memory dated this close to its first row was dated by this machine's clock, and not by its source. */
const SAME_MOMENT_MS = 5000;

interface Reworded {
  subject: Subject;
  ms: number;
  seq: number;
  isByClock: boolean;
}

/** When a memory got its present words. A later change of its tags or anchors does not count. */
function whenReworded(engine: StoreEngine, subject: Subject): Reworded {
  const { id, doc, memory, created_ms } = subject;
  if (memory.parents.length > 0) {
    const history = readHistory(engine, findMemory(engine, EVERY_AGENT, id));
    const revisions = history.filter((change) => change.memory);
    const first = revisions.findLastIndex((change) => change.memory?.body !== memory.body) + 1;
    const { at = memory.updated_at, seq = subject.seq } = revisions[first] ?? {};
    if (first > 0) return { subject, ms: Date.parse(at), seq, isByClock: true };
  }
  const { at_ms = 0, seq = subject.seq } = engine.catalog.changes(doc)[0] ?? {};
  return { subject, ms: created_ms, seq, isByClock: Math.abs(at_ms - created_ms) < SAME_MOMENT_MS };
}

export function lastRewordedFirst(engine: StoreEngine, subjects: Subject[]): Subject[] {
  const all = subjects.map((subject) => whenReworded(engine, subject));
  // The clock may have been set back, so the times that it gave are dealt out again in the ledger's order.
  const byClock = all.filter(({ isByClock }) => isByClock).sort((a, b) => a.seq - b.seq);
  const times = byClock.map(({ ms }) => ms).sort((a, b) => a - b);
  for (const [index, reworded] of byClock.entries()) reworded.ms = times[index] ?? reworded.ms;
  return all.sort((a, b) => b.ms - a.ms || b.seq - a.seq).map(({ subject }) => subject);
}
