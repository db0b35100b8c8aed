import type { Memory } from "../../model/schemas.ts";
import { sourceOf } from "../../recall/fence.ts";
import { wordingOf } from "../../recall/wording/wording.ts";
import { readHistory } from "../../store/history.ts";
import type { Storage } from "../../store/storage.ts";
import { findMemory } from "../../store/vouch.ts";
import { contradict } from "../contradiction.ts";
import { type Detector, quote, staleHere } from "../detector.ts";
import { atLeisure, type Subject } from "../snapshot.ts";
import { haveOneSubject, isShared, isUsersRule } from "../subject.ts";

/** Each memory is set against this many of the newest like it, which keeps a store of look-alikes linear. */
const LATEST = 8;

/** When it got its present words, which a later change of its tags or anchors does not move. */
function saidMs(storage: Storage, { id, memory, created_ms }: Subject): number {
  if (memory.parents.length === 0) return created_ms;
  const revisions = readHistory(storage, findMemory(storage, { isolated: false }, id)).filter(
    (change) => change.memory,
  );
  const first = revisions.findLastIndex((change) => change.memory?.body !== memory.body) + 1;
  return first === 0 ? created_ms : Date.parse(revisions[first]?.at ?? memory.updated_at);
}

/** Only the user can take back a rule of the user's, and the team must not lose a memory to one that it cannot see. */
const mayReplace = (later: Memory, earlier: Memory): boolean =>
  haveOneSubject(earlier, later) &&
  (isShared(later) || !isShared(earlier)) &&
  (!isUsersRule(earlier) || isUsersRule(later) || later.origin === "owner");

export const contradicted: Detector = {
  name: "contradicted",
  async *find(dreaming) {
    const { storage, snapshot, unclaimed } = dreaming;
    const outgrown = await staleHere(dreaming);
    for await (const group of atLeisure(await snapshot.alike(unclaimed, "frame"))) {
      if (group.length < 2) continue;
      const newestFirst = snapshot
        .subjects(group)
        .map((subject) => ({ subject, ms: saidMs(storage, subject), words: wordingOf(subject.memory.body) }))
        .sort((a, b) => b.ms - a.ms || b.subject.seq - a.subject.seq);
      const standing: typeof newestFirst = [];
      for (const earlier of newestFirst) {
        const { memory, doc } = earlier.subject;
        const later = standing.find(
          ({ subject, words }) => contradict(earlier.words, words) && mayReplace(subject.memory, memory),
        )?.subject;
        if (!later) {
          if (standing.length < LATEST && !outgrown.has(doc)) standing.push(earlier);
          continue;
        }
        const rationale = `${quote(memory)}, from ${sourceOf(memory)}, is contradicted by the later ${quote(later.memory)}, from ${sourceOf(later.memory)}.`;
        yield { op: "stale", subjects: [earlier.subject], witnesses: [later], rationale };
      }
    }
  },
};
