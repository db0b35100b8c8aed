import { statSync } from "node:fs";
import { markOff, markOn, readOffMarks, writeOffMarks } from "../capture/boundaries/off-marks.ts";
import type { ClientHooks } from "../clients/shared/hooks/client-hooks.ts";
import { systemCode } from "../model/errors.ts";
import type { HookEvent } from "../model/hook-event.ts";

function positionOf(hooks: ClientHooks, { transcript }: HookEvent): number | undefined {
  if (hooks.isTimed) return Date.now();
  return transcript ? (statSync(transcript, { throwIfNoEntry: false })?.size ?? 0) : undefined;
}

/** Notes in `folder` how far the session's log had got when Kedge was off, or on again. It reads none of it. */
export function markSession(folder: string, hooks: ClientHooks, event: HookEvent, state: "on" | "off"): void {
  if (event.subagent || !["session-start", "prompt", "turn-end", "session-end"].includes(event.kind)) return;
  const id = { agent: hooks.name, session: event.session };
  try {
    const before = readOffMarks(folder, id);
    if (!before && state === "on") return;
    const mark = state === "on" ? markOn : markOff;
    const source = event.transcript ? { session: event.session, path: event.transcript } : before?.source;
    const after = { ...mark(before ?? { ranges: [], settled: 0 }, positionOf(hooks, event), event), source };
    if (after.ranges.length > 0 && `${after.ranges} ${after.settled}` !== `${before?.ranges} ${before?.settled}`)
      writeOffMarks(folder, id, after);
  } catch (error) {
    // A home that cannot be written must not cost the session its briefing.
    if (!systemCode(error)) throw error;
  }
}
