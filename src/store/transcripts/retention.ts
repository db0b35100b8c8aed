import { LIMITS } from "../../model/limits.ts";
import type { EngineParts } from "../write/engine-parts.ts";
import type { Plan } from "../write/plan.ts";
import { lastUsedMs } from "./body.ts";
import { planExpiry, settleFiles } from "./close.ts";
import type { TranscriptEntry } from "./transcript-rows.ts";

export const isIdle = (root: string, entry: Pick<TranscriptEntry, "path" | "started_ms">): boolean =>
  Date.now() - lastUsedMs(root, entry) > LIMITS.transcriptIdleMs;

/** Purges what was started more than its retention ago, or `days` ago, unless it is still being written. */
export function planRetention(engine: EngineParts, plan: Plan, actor: string, days?: number): string[] {
  const due = engine.catalog.transcripts
    .pastRetention(days)
    .filter((entry) => entry.ended_ms !== null || isIdle(engine.storePaths.root, entry));
  for (const entry of due) planExpiry(engine, plan, entry, { actor, reason: "retention_expired" });
  plan.afterRows.push(() => settleAll(engine));
  return due.map(({ id }) => id);
}

/** Finishes what a kill left between a row and its files. */
export function settleAll(engine: EngineParts): void {
  for (const { id } of engine.catalog.transcripts.ended()) settleFiles(engine, id);
}
