import type { Memory } from "../../model/schemas/memory.ts";
import { sourceOf } from "../../recall/inject/fence.ts";
import { wordingOf } from "../../recall/wording/wording.ts";
import { contradict } from "../contradiction.ts";
import { type Detector, quote, staleHere } from "../detector.ts";
import { lastRewordedFirst } from "../last-reworded.ts";
import { haveOneSubject, isShared, isUsersRule } from "../same-subject.ts";
import { yieldOften } from "../yield-often.ts";

/** Each memory is compared with this many of the newest like it, which keeps the work linear. */
const LATEST = 8;

/** Only the user can take back a rule of the user's, and the team must not lose a memory to one that it cannot see. */
const mayReplace = (later: Memory, earlier: Memory): boolean =>
  haveOneSubject(earlier, later) &&
  (isShared(later) || !isShared(earlier)) &&
  (!isUsersRule(earlier) || isUsersRule(later) || later.origin === "owner");

export const contradicted: Detector = {
  name: "contradicted",
  async *find(context) {
    const { engine, snapshot, unclaimed } = context;
    const staleDocs = await staleHere(context);
    for await (const group of yieldOften(await snapshot.alike(unclaimed, "frame"))) {
      if (group.length < 2) continue;
      const subjects = lastRewordedFirst(engine, snapshot.subjects(group));
      const newestFirst = subjects.map((subject) => ({ subject, words: wordingOf(subject.memory.body) }));
      const uncontradicted: typeof newestFirst = [];
      for (const earlier of newestFirst) {
        const { memory, doc } = earlier.subject;
        const later = uncontradicted.find(
          ({ subject, words }) => contradict(earlier.words, words) && mayReplace(subject.memory, memory),
        )?.subject;
        if (!later) {
          if (uncontradicted.length < LATEST && !staleDocs.has(doc)) uncontradicted.push(earlier);
          continue;
        }
        const rationale = `${quote(memory)}, from ${sourceOf(memory)}, is contradicted by the later ${quote(later.memory)}, from ${sourceOf(later.memory)}.`;
        yield { op: "stale", subjects: [earlier.subject], supporting: [later], rationale };
      }
    }
  },
};
