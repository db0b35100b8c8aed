// Finds the turns that a forked session has copied from a parent in which Kedge was off. The copies keep their times,
// but have a session id that was never marked.

import { partFor } from "../../clients/names.ts";
import { SESSION_LOGS } from "../../clients/session-logs.ts";
import { parseTime } from "../../model/dates.ts";
import { unlessSystemError } from "../../model/errors.ts";
import type { SessionEvent } from "../../model/session-event.ts";
import type { StorePaths } from "../../store/home/index.ts";
import { sourceKey } from "../extract/finding.ts";
import { isInRanges, markedSessions, type OffMarks } from "./off-marks.ts";

/** A prompt is recorded after its hook has marked the session. */
const SLACK_MS = 60_000;

export type CopyCheck = (event: SessionEvent) => boolean;

function addOffPrompts(keys: Set<string>, agent: string, { ranges, source }: OffMarks): void {
  const reader = partFor(SESSION_LOGS, agent);
  if (!reader || !source) return;
  // One session that cannot be read must not stop the capture of another.
  unlessSystemError(() => {
    for (let stretch = reader.read(source, undefined); ; stretch = reader.read(source, stretch.cursor)) {
      for (const event of stretch.events) {
        if (event.type === "prompt" && isInRanges(ranges, event.position)) keys.add(sourceKey(event.at, event.text));
      }
      if (stretch.isAtEnd) return;
    }
  });
}

/** Tells whether a prompt was typed in any session of this client with Kedge off. Logs are read lazily. */
export function offPromptCheck(storePaths: StorePaths, agent: string): CopyCheck {
  const keys = new Set<string>();
  let unread: ReturnType<typeof markedSessions> | undefined;
  return (event) => {
    const ms = parseTime(event.at ?? "");
    if (event.type !== "prompt" || ms === undefined) return false;
    unread ??= [storePaths.home, storePaths.state]
      .flatMap((folder) => markedSessions(folder, agent))
      .sort((a, b) => a.ms - b.ms);
    for (const { read } of unread.splice(unread.findLastIndex((one) => one.ms < ms - SLACK_MS) + 1)) {
      const marks = read();
      if (marks) addOffPrompts(keys, agent, marks);
    }
    return keys.has(sourceKey(event.at, event.text));
  };
}
