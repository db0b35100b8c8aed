import { DAY_MS, isoTime } from "../../model/dates.ts";
import { groupBy } from "../../model/group-by.ts";
import { plural } from "../../model/text.ts";
import { usageOf } from "../../recall/usage/usage.ts";
import { type Detector, quote } from "../detector.ts";
import { yieldOften } from "../yield-often.ts";

const MOST_IN_ONE = 100;

/** Proposes to retire old episodes that were never used, grouped by session. */
export const unusedEpisodes: Detector = {
  name: "unused_episodes",
  async *find({ snapshot, unclaimed, options, withState }) {
    const cutoffMs = Date.now() - options.episode_days * DAY_MS;
    const old = unclaimed.filter(({ kind, created_ms }) => kind === "episode" && created_ms <= cutoffMs);
    const ids = old.map(({ id }) => id);
    const used = withState((state) => usageOf(state, ids));
    const sessions = [...groupBy(old, ({ id, session }) => (used.has(id) ? undefined : (session ?? id))).values()];
    for await (const session of yieldOften(sessions)) {
      for (let start = 0; start < session.length; start += MOST_IN_ONE) {
        const subjects = snapshot.subjects(session.slice(start, start + MOST_IN_ONE));
        const [first] = subjects;
        if (!first) continue;
        const more = subjects.length > 1 ? `, nor ${plural(subjects.length - 1, "more episode")} of its session` : "";
        const rationale = `Since ${isoTime(first.created_ms).slice(0, 10)} nobody has recalled ${quote(first.memory)}${more}.`;
        yield { op: "stale", subjects, rationale };
      }
    }
  },
};
