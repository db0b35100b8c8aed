import { KedgeError } from "../model/errors.ts";
import type { Anchor } from "../model/schemas.ts";
import { noteLeftOff } from "../recall/left-off.ts";
import { MemoryPlan } from "../store/memory-plan.ts";
import type { Plan } from "../store/plan.ts";
import type { Storage } from "../store/storage.ts";
import { anchorFinding } from "./anchor-finding.ts";
import type { Finding } from "./finding.ts";
import { dequeue, peek } from "./pending.ts";
import { type Kept, planFinding } from "./plan-finding.ts";
import type { Capture } from "./read-session.ts";
import { count } from "./tally.ts";

const BATCH = 100;

export interface Anchored {
  finding: Finding;
  anchors: Anchor[];
}

/** Rules are the user's own words, and stay active whatever the session has read. */
function needsReview({ settings }: Storage, { type, isExposed = false }: Finding): boolean {
  return type === "note" || (type !== "rule" && settings.review === "all") || (type === "fix" && isExposed);
}

/** A finding that the store refuses is given back as its error, so that it cannot hold up the rest. */
export function planFindings(storage: Storage, plan: Plan, batch: Anchored[]): (Kept | KedgeError | undefined)[] {
  const base = new MemoryPlan(storage, plan, { origin: "captured" });
  return batch.map(({ finding, anchors }) => {
    const { agent, session } = finding;
    try {
      return planFinding(
        base.as({
          origin: "captured",
          agent,
          session: storage.redact(session).text,
          needsReview: needsReview(storage, finding),
        }),
        finding,
        anchors,
      );
    } catch (error) {
      if (error instanceof KedgeError && error.exitCode === 2 && error.code !== "INVALID_SETTINGS") return error;
      throw error;
    }
  });
}

/** Moves waiting findings into the store, until the deadline. Returns how many were new, and how many were not. */
export async function flush({ storage, state }: Capture, deadline: number): Promise<{ kept: number; skipped: number }> {
  const total = { kept: 0, skipped: 0 };
  do {
    const batch: Anchored[] = [];
    for (const finding of peek(state, BATCH)) {
      if (batch.length === 0 || Date.now() < deadline)
        batch.push({ finding, anchors: await anchorFinding(storage, finding) });
    }
    if (batch.length === 0) break;
    const results = await storage.write((plan) => planFindings(storage, plan, batch));
    state.transaction(() => {
      batch.forEach(({ finding }, index) => {
        const result = results[index];
        const kept = result instanceof KedgeError ? undefined : result;
        if (result instanceof KedgeError)
          storage.log.error(`A captured ${finding.type} was refused. ${result.message}`);
        if (kept && finding.type === "episode") noteLeftOff(state, finding, kept.id);
        count(state, finding.agent, {
          kept: Number(kept?.isNew ?? false),
          failed: Number(result instanceof KedgeError),
        });
        total[kept?.isNew ? "kept" : "skipped"]++;
        dequeue(state, finding);
      });
    });
  } while (Date.now() < deadline);
  return total;
}
