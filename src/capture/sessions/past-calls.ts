// Reads the commands and edits of a project's past sessions from the clients' logs, to rehearse a guard on them.
import { statSync } from "node:fs";
import { CLIENT_NAMES, partFor } from "../../clients/names.ts";
import { SESSION_LOGS } from "../../clients/session-logs.ts";
import type { UserFolders } from "../../clients/shared/profile.ts";
import type { ToolCall } from "../../model/hook-event.ts";
import { resolveLocal } from "../../platform/os/paths.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import { workTreeOf } from "../../store/home/index.ts";
import { readStretch } from "./read-session.ts";
import { BLANK_SESSION, type Session, Sessions } from "./sessions.ts";

export type PastSession = Pick<Session, "agent" | "session" | "transcript">;

export interface PastCall extends Pick<ToolCall, "command" | "shell" | "writes"> {
  cwd: string;
  /** The work tree that its session ran in. */
  top: string;
  at: string | undefined;
}

/** The sessions that hooks have seen, and those that the clients have logs of, the latest first. */
export function pastSessions(state: Database, tops: string[], user: UserFolders): PastSession[] {
  const found = CLIENT_NAMES.flatMap((agent) =>
    (partFor(SESSION_LOGS, agent)?.find(tops, user) ?? []).map(({ session, path }) => ({
      agent,
      session,
      transcript: path,
    })),
  );
  const byId = new Map(
    [...new Sessions(state).withLogs(), ...found].map((one) => [`${one.agent} ${one.session}`, one]),
  );
  const dated = [...byId.values()].flatMap((session) => {
    const stats = statSync(session.transcript, { throwIfNoEntry: false });
    return stats?.isFile() ? { session, writtenMs: stats.mtimeMs } : [];
  });
  // Sessions that share one file come oldest first.
  return dated
    .reverse()
    .sort((a, b) => b.writtenMs - a.writtenMs)
    .map(({ session }) => session);
}

/** A few megabytes of the log at a time. */
export function* callsOf(past: PastSession, tops: string[]): Generator<PastCall[]> {
  const session: Session = { ...BLANK_SESSION, ...past };
  let start: string | undefined;
  for (let stretch = readStretch(session); stretch; stretch = stretch.isAtEnd ? undefined : readStretch(session)) {
    start ??= stretch.facts.cwd;
    session.cursor = stretch.cursor;
    const top = workTreeOf(start ?? "", tops) ?? tops[0] ?? "";
    yield stretch.events.flatMap((event): PastCall | [] => {
      const place = { top, cwd: event.cwd ?? start ?? top, at: event.at };
      if (event.type === "edit") return { ...place, writes: [event.path] };
      if (event.type !== "command") return [];
      const { text: command, shell, cwd = "" } = event.command;
      return { ...place, cwd: resolveLocal(place.cwd, cwd), command, shell, writes: [] };
    });
  }
}
