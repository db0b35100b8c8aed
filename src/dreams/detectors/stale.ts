import { git } from "../../code/git/git.ts";
import { findHead } from "../../code/map/head.ts";
import { DAY_MS, isoTime } from "../../model/dates.ts";
import { KedgeError } from "../../model/errors.ts";
import { plural } from "../../model/text.ts";
import { type Detector, quote, staleHere } from "../detector.ts";
import { yieldOften } from "../yield-often.ts";

/**
 * Proposes to retire what is stale on the integration branch. A change may yet be reverted, so only code that is gone
 * counts at once.
 */
export const stale: Detector = {
  name: "stale",
  async *find(context) {
    const { project, engine, snapshot, options, verdicts, note } = context;
    if (!project?.git) return;
    const configured = engine.settings.integration_branch;
    const head = findHead(project, configured);
    if (typeof head === "string" && configured === null) return;
    if (typeof head === "string") throw new KedgeError("NOT_FOUND", head, "See `kedge config integration_branch`.");

    const since = isoTime(Date.now() - options.stale_days * DAY_MS);
    const before = ["rev-list", "-1", "--first-parent", `--before=${since}`, head.commit];
    const earlier = options.stale_days === 0 ? head.commit : git(project.top, before)?.trim();
    const now = await verdicts(head.commit);
    const then = earlier ? await verdicts(earlier) : undefined;
    const here = await staleHere(context);
    let waiting = 0;
    for await (const item of yieldOften(context.unclaimed)) {
      const verdict = now.get(item.doc);
      if (item.kind === "episode" || verdict?.freshness !== "stale") continue;
      const hasStayed = then?.get(item.doc)?.freshness === "stale";
      // One that holds in the work tree is being served there.
      if (!here.has(item.doc) || !(hasStayed || verdict.missing)) {
        waiting++;
        continue;
      }
      for (const subject of snapshot.subjects([item])) {
        const period =
          hasStayed && options.stale_days > 0 ? `, as it was ${plural(options.stale_days, "day")} ago` : "";
        const where = `${head.branch} at ${head.commit.slice(0, 12)}${period}`;
        yield {
          op: "stale",
          subjects: [subject],
          rationale: `${quote(subject.memory)} is stale on ${where}: ${verdict.reason}.`,
        };
      }
    }
    if (waiting === 0) return;
    note(
      `${plural(waiting, "memory is", "memories are")} stale on ${head.branch}, but not yet for ${plural(options.stale_days, "day")} or not in this work tree.`,
    );
  },
};
