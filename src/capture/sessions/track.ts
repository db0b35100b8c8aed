// Updates a session's row at each hook event, and journals the event for clients whose logs lack it.
import type { NotePlaces } from "../../clients/shared/notes/note.ts";
import { currentBranch } from "../../code/git/branch.ts";
import type { HookEvent } from "../../model/hook-event.ts";
import type { SessionEvent } from "../../model/session-event.ts";
import { userHomeOf } from "../../platform/os/home.ts";
import { resolveLocal } from "../../platform/os/paths.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import { PurgeBlocklist } from "../../store/erasure/index.ts";
import type { Project } from "../../store/home/index.ts";
import { redactName, type StoreEngine } from "../../store/index.ts";
import { isAllowed } from "../extract/denied.ts";
import { isWanted } from "../extract/match-rules.ts";
import { isOutside } from "../extract/outside-tools.ts";
import { snapshotNotes } from "../notes/notes.ts";
import { type Arrival, routeChanges } from "./hook-route.ts";
import { addToJournal } from "./journal.ts";
import { BLANK_SESSION, type Session, Sessions } from "./sessions.ts";
import { count, isTurnToRead } from "./tally.ts";

/** Which client's hook has fired, and where. */
export interface HookSource extends Arrival {
  client: string;
  project: Project;
  /** Where the agent is, which may be outside the project. */
  cwd: string;
  env: NodeJS.ProcessEnv;
}

/** The current branch, under the name that it is recorded by. */
export function branchOf(engine: StoreEngine, project: Project): string | undefined {
  const branch = currentBranch(project);
  return branch && redactName(engine, branch);
}

export function notePlaces({ client, project, env }: HookSource, sessionLog: string | undefined): NotePlaces {
  const userHome = userHomeOf(env);
  return { agent: client, top: project.top, sessionLog, userHome, env };
}

function sessionEventsOf(event: HookEvent, cwd: string): Exclude<SessionEvent, { type: "excluded" | "rewind" }>[] {
  if (event.kind === "prompt" || event.kind === "reply") return [{ type: event.kind, text: event.text, cwd }];
  if (event.kind === "turn-end" && event.reply) return [{ type: "reply", text: event.reply, cwd }];
  if (event.kind !== "tool") return [];
  const { outside, server, command, edited, files } = event;
  const type = edited ? ("edit" as const) : ("read" as const);
  return [
    ...(outside ? [{ type: "outside" as const, tool: outside, server }] : []),
    ...(command
      ? [{ type: "command" as const, command: { ...command, cwd: resolveLocal(cwd, command.cwd ?? "") } }]
      : files.map((path) => ({ type, path: resolveLocal(cwd, path) }))),
  ];
}

function changesFor(call: HookSource, event: HookEvent, isCapturing: boolean): Partial<Session> | undefined {
  if (event.subagent) return undefined;
  switch (event.kind) {
    case "session-start": {
      const isStartup = event.source === "startup" && isCapturing;
      return { has_ended: 0, notes: isStartup ? snapshotNotes(notePlaces(call, event.transcript)) : undefined };
    }
    case "prompt":
      return { has_ended: 0, in_turn: 1, is_due: Number(isCapturing) };
    case "turn-end":
      return { in_turn: 0, is_due: Number(isCapturing) };
    case "session-end":
      return { in_turn: 0, is_due: Number(isCapturing), has_ended: 1 };
    default:
      return undefined;
  }
}

/** Keeps the session's record up to date. Whichever event comes first creates it. */
export function track(engine: StoreEngine, state: Database, call: HookSource, event: HookEvent): void {
  const id = { agent: call.client, session: event.session };
  const sessions = new Sessions(state);
  const isCapturing = engine.settings.capture;
  const events = sessionEventsOf(event, call.cwd);
  const journal = event.isJournalled && isCapturing && !event.subagent ? events : [];
  // A subagent reports to its parent, so what it has read counts for the whole session.
  const exposure = events.some((one) => isOutside(one, engine.settings.trusted_servers))
    ? { is_exposed: 1 }
    : undefined;
  const changes = changesFor(call, event, isCapturing);
  const route = routeChanges(call, event, () => sessions.get(id) ?? BLANK_SESSION);
  if (!changes && !exposure && !route && journal.length === 0) return;
  // Clients end sessions that never began, as when they only list their servers.
  if (event.kind === "session-end" && !event.transcript && !sessions.get(id)) return;

  const { project, cwd } = call;
  const where = { top: project.top, cwd, branch: branchOf(engine, project), transcript: event.transcript };
  state.transaction(() => {
    const known = event.kind === "turn-end" && changes ? sessions.get(id) : undefined;
    if (isTurnToRead(event, known) && changes && isCapturing) count(state, id.agent, { unread_turns: 1 });
    sessions.update(id, {
      ...where,
      ...changes,
      ...route,
      ...exposure,
      attendance: event.attendance,
      seen_ms: Date.now(),
    });
    for (const item of journal) {
      // What the owner excludes must not reach the disk, even until the turn ends.
      const subject = item.type === "read" ? { ...item, type: "edit" as const } : item;
      const isKept =
        subject.type === "outside" ||
        (isWanted(engine.settings, { ...id, ...where }, {}, subject) && isAllowed(engine, { ...item, cwd: undefined }));
      if (!isKept && item.type === "read") continue;
      const entry: SessionEvent = isKept ? item : { type: "excluded", isPrompt: item.type === "prompt" };
      addToJournal(state, id, entry, (text) => new PurgeBlocklist(engine).blank(engine.redact(text).text));
    }
  });
}

/** Whether the event is a prompt that a transcript is to keep. */
export function isRecorded(engine: StoreEngine, { client, project, cwd }: HookSource, event: HookEvent): boolean {
  const { settings } = engine;
  if (settings.transcripts === "off" || !settings.capture || event.kind !== "prompt" || event.subagent) return false;
  const speaker = { agent: client, session: event.session, cwd, branch: branchOf(engine, project) };
  return isWanted(settings, speaker, {}, { type: "prompt", text: event.text });
}
