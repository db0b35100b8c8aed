// Gemini CLI keeps a log of what is typed at its terminal, beside the folder of a project's session logs.
import { join } from "node:path";
import { readHead } from "../shared/session-log/log-files.ts";
import { objectsIn, parseFields, textOf } from "../shared/session-log/record-fields.ts";

const MAX_LOG_BYTES = 16 * 1024 * 1024;

export const logOf = (sessionLog: string): string => join(sessionLog, "../../logs.json");

/** Whether the log has what was typed in this session, but neither this prompt nor anything since the last reply. */
export function isUnlogged(
  sessionLog: string,
  session: string | undefined,
  prompt: string,
  repliedAt: number,
  time: number,
): boolean {
  const json = readHead(logOf(sessionLog), MAX_LOG_BYTES);
  const entries = objectsIn(parseFields(`{"entries":${json}}`)?.entries).filter(
    ({ sessionId }) => sessionId === session,
  );
  const isSource = ({ message, timestamp }: (typeof entries)[number]): boolean => {
    const loggedAt = Date.parse(textOf(timestamp) ?? "");
    // A command, or a mention of a file, is recorded in other words than those typed.
    return textOf(message)?.trim() === prompt || (loggedAt > repliedAt && loggedAt <= time);
  };
  return entries.length > 0 && !entries.some(isSource);
}
