import { isCaptured, type MatchRecord } from "../../model/match.ts";
import type { SessionEvent, SessionFacts } from "../../model/session-event.ts";
import type { Settings } from "../../model/settings.ts";
import type { SessionId } from "../sessions/sessions.ts";

type Speaker = SessionId & Pick<SessionFacts, "cwd" | "branch">;
type Subject =
  | Exclude<SessionEvent, { type: "outside" | "excluded" | "rewind" | "read" }>
  | { type: "note"; path: string; text: string };

/** An answer counts as a prompt and a plan as a reply, so that a rule on either speaker covers all that they say. */
function fieldsOf(event: Subject): MatchRecord["event"] {
  if (event.type === "answer") return { type: "prompt", text: `${event.question}\n${event.answer}` };
  if (event.type === "plan") return { type: "reply", text: event.text };
  if (event.type !== "command") return event;
  const { text: command, output, failed } = event.command;
  return { type: "command", command, output, failed };
}

/** Whether the owner's match rules let this session's event through. */
export function isWanted(settings: Settings, speaker: Speaker, facts: SessionFacts, event: Subject): boolean {
  const { cwd = speaker.cwd, branch = speaker.branch, isSubagent = false, meta = {} } = facts;
  const session = { id: speaker.session, cwd, branch, subagent: isSubagent, meta };
  return !isSubagent && isCaptured(settings, { agent: speaker.agent, session, event: fieldsOf(event) });
}
