import { type Typing, typingIn } from "../capture/rules/typed-rules.ts";
import type { Capture } from "../capture/sessions/read-session.ts";
import { BLANK_SESSION, type Session, Sessions } from "../capture/sessions/sessions.ts";
import { branchOf } from "../capture/sessions/track.ts";
import type { ClientHooks, Payload } from "../clients/shared/hooks/client-hooks.ts";
import type { HookEvent } from "../model/hook-event.ts";
import { isDeclaredAttended } from "../model/switch.ts";
import type { Database } from "../platform/sqlite/database.ts";
import type { HookCall } from "./gate.ts";

/** The event with what the client, or the user's own variable, says of who is there. */
export function withAttendance(
  state: Database,
  { env, payload, server }: HookCall,
  hooks: ClientHooks,
  event: HookEvent,
): HookEvent {
  if (event.subagent || (event.kind !== "session-start" && event.kind !== "prompt" && event.kind !== "turn-end"))
    return event;
  if (isDeclaredAttended(env)) return { ...event, attendance: "attended" };
  // A client tells its server less than its commands, so what it said at the session's start stands.
  const id = { agent: hooks.name, session: event.session };
  if (server && event.kind === "prompt" && new Sessions(state).get(id)?.route) return event;
  if (hooks.isUnattended?.(payload as Payload, env)) return { ...event, attendance: "unattended" };
  // A person may take up a session that a program began.
  return event.kind === "session-start" && event.source === "resume" ? { ...event, attendance: "" } : event;
}

/** What the person has typed since the last hook, and their session as it will be once this event is recorded. */
export function typingAt(
  capture: Capture,
  call: HookCall,
  hooks: ClientHooks,
  event: HookEvent,
): { session: Session; typing: Typing } | undefined {
  if (event.subagent || (event.kind !== "prompt" && event.kind !== "tool")) return undefined;
  const comments = (event.transcript && hooks.typedMidTurn?.(event.transcript)) || [];
  if (event.kind === "tool" && comments.length === 0) return undefined;
  const id = { agent: hooks.name, session: event.session };
  const known = { ...BLANK_SESSION, ...new Sessions(capture.state).get(id), ...id };
  const session = {
    ...known,
    ...{ top: call.project.top, cwd: call.cwd, branch: branchOf(capture.engine, call.project) ?? "" },
    attendance: event.attendance ?? known.attendance,
  };
  return { session, typing: typingIn(capture, session, event, comments) };
}

/** The prompt that began the session and fired no hook. It is handled with the first tool hook, which has no turn. */
export function missedPrompt(state: Database, hooks: ClientHooks, event: HookEvent): HookEvent | undefined {
  const { session, transcript } = event;
  if (event.kind !== "tool" || event.subagent || !transcript || !hooks.openingPlan) return undefined;
  const known = new Sessions(state).get({ agent: hooks.name, session });
  const text = known && !known.in_turn && !known.cursor && hooks.openingPlan(transcript);
  return text ? { session, transcript, kind: "prompt", text, source: "plan", approvesPlan: true } : undefined;
}
