import { readNotes } from "../capture/notes/read-notes.ts";
import { saveFindings } from "../capture/save/save-findings.ts";
import { capturePending, type PendingCaptured } from "../capture/sessions/capture-pending.ts";
import type { Capture } from "../capture/sessions/read-session.ts";
import { notePlaces } from "../capture/sessions/track.ts";
import { toKedgeError } from "../model/errors.ts";
import type { EndEvent } from "../model/hook-event.ts";
import { LIMITS } from "../model/limits.ts";
import { isRunner } from "../store/sharing/index.ts";
import { flushQuietly } from "../sync/quiet-flush.ts";
import type { HookCall } from "./gate.ts";

export { followServer } from "./silent-server.ts";

/**
 * No new work is begun after this long. A stop hook has five seconds, and some clients give a session's end only one.
 */
const WORK_MS = { "turn-end": 2500, "session-end": 500 };
const RULES_MS = 1000;

async function captureAdded(capture: Capture, call: HookCall, event: EndEvent): Promise<PendingCaptured> {
  if (event.subagent || !capture.engine.settings.capture) return { isDone: true, kept: 0 };
  const deadline = call.startedMs + WORK_MS[event.kind];
  const id = { agent: call.client, session: event.session };
  readNotes(capture, id, notePlaces(call, event.transcript));
  return capturePending(capture, deadline, { ...id, typed: event.kind === "turn-end" ? event.typed : undefined });
}

/** Captures what the session has added. A runner may be gone at any moment, so it sends that at once. */
export async function captureTurn(capture: Capture, call: HookCall, event: EndEvent): Promise<PendingCaptured> {
  try {
    return await captureAdded(capture, call, event);
  } finally {
    const { home, root, project, env } = call;
    if (event.kind === "turn-end" && !event.subagent && isRunner(capture.engine.storePaths))
      await flushQuietly(["--home", home, "--store", root], { cwd: project.top, env, withinMs: LIMITS.stopFlushMs });
  }
}

/** Saves the rules that were just typed, so that this turn's subagents get them. Failing that, the turn's end does. */
export async function keepRules(capture: Capture): Promise<void> {
  try {
    await saveFindings(capture, Date.now() + RULES_MS);
  } catch (error) {
    capture.engine.log.info(`A rule waits for the end of its turn. ${toKedgeError(error).message}`);
  }
}
