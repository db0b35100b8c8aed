import { DAY_MS, isoTime } from "../../model/dates.ts";
import { citedSince } from "../../recall/usage/usage.ts";
import { type Detector, quote } from "../detector.ts";
import { yieldOften } from "../yield-often.ts";

const LATELY_MS = 30 * DAY_MS;

/** Proposes to mark as verified each fresh memory that was cited lately, and since it was last verified. */
export const cited: Detector = {
  name: "cited",
  async *find({ project, snapshot, unclaimed, verdicts, withState }) {
    if (!project) return;
    const citations = withState((state) => citedSince(state, Date.now() - LATELY_MS));
    const judged = await verdicts();
    for await (const item of yieldOften(unclaimed)) {
      const citedMs = citations.get(item.id);
      if (citedMs === undefined || item.kind === "episode" || (judged.get(item.doc)?.freshness ?? "fresh") !== "fresh")
        continue;
      for (const subject of snapshot.subjects([item])) {
        const { anchors, extra } = subject.memory;
        if (anchors.length === 0 || Date.parse(extra?.last_verified_at ?? "") >= citedMs) continue;
        const rationale = `${quote(subject.memory)} was cited on ${isoTime(citedMs).slice(0, 10)}, and is still fresh.`;
        yield { op: "verify", subjects: [subject], rationale };
      }
    }
  },
};
