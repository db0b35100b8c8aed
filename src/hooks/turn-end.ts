import { type CaughtUp, catchUp, readNotes } from "../capture/catch-up.ts";
import type { Capture } from "../capture/read-session.ts";
import type { HookCall } from "./gate.ts";
import type { HookEvent } from "./host.ts";
import { notePlaces } from "./track.ts";

/** Work stops being begun after this. A stop hook has five seconds, and some clients give a session's end only one. */
const WORK_MS = { "turn-end": 2500, "session-end": 500 };

/** Captures what the session has added. */
export async function captureTurn(
  capture: Capture,
  call: HookCall,
  event: HookEvent & { kind: keyof typeof WORK_MS },
): Promise<CaughtUp> {
  if (event.subagent || !capture.storage.settings.capture) return { isDone: true, kept: 0 };
  const deadline = Date.now() + WORK_MS[event.kind];
  const id = { agent: call.host, session: event.session };
  readNotes(capture, id, notePlaces(call, event.transcript));
  return catchUp(capture, deadline, { ...id, typed: event.kind === "turn-end" ? event.typed : undefined });
}
