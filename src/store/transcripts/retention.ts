import { DAY_MS } from "../../model/dates.ts";
import { LIMITS } from "../../model/limits.ts";
import type { EngineParts } from "../write/engine-parts.ts";
import type { Plan } from "../write/plan.ts";
import { lastUsedMs } from "./body.ts";
import { planExpiry, settleFiles } from "./close.ts";
import { type TranscriptEntry, transcriptsWhere } from "./entries.ts";

export const isIdle = (root: string, entry: Pick<TranscriptEntry, "path" | "started_ms">): boolean =>
  Date.now() - lastUsedMs(root, entry) > LIMITS.transcriptIdleMs;

/** Purges what was started more than its retention ago, or `days` ago, unless it is still being written. */
export function planRetention(engine: EngineParts, plan: Plan, actor: string, days?: number): string[] {
  const { db } = engine.catalog;
  const isDue = "purged_ms IS NULL AND started_ms + coalesce(?, retention_days) * ? <= ? ORDER BY started_ms";
  const due = transcriptsWhere(db, isDue, days, DAY_MS, Date.now()).filter(
    (entry) => entry.ended_ms !== null || isIdle(engine.storePaths.root, entry),
  );
  for (const entry of due) planExpiry(engine, plan, entry, { actor, reason: "retention_expired" });
  plan.afterRows.push(() => settleAll(engine));
  return due.map(({ id }) => id);
}

/** Finishes what a kill left between a row and its files. */
export function settleAll(engine: EngineParts): void {
  for (const { id } of transcriptsWhere(engine.catalog.db, "ended_ms IS NOT NULL")) settleFiles(engine, id);
}
