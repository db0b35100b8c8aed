import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { toMs } from "../ledger/nanoseconds.ts";
import { LIMITS } from "../model/limits.ts";
import { isIdle, MARKER, readMarker, readSessionBody, sessionIdOf } from "../store/transcripts/index.ts";
import type { Breach, NumberedRow, Survey } from "./survey.ts";

interface Session {
  start?: NumberedRow;
  end?: NumberedRow;
}

const LIFECYCLE = ["session.start", "session.end", "session.purged"];
const BODY_REMEDY = "Restore that file from a backup, or move it out of the store.";

/** A row may be written some time after the moment that it states, so both times count. */
function timesOf(row: NumberedRow, field: string): number[] {
  return [toMs(row.tsNs), Date.parse(String(row.extra[field]))].filter(Number.isFinite);
}

/** Adds the row to its session, or says why it does not fit. */
function follow(sessions: Map<string, Session>, row: NumberedRow): string | undefined {
  const id = row.extra.session_id;
  if (typeof id !== "string" || id === "") return "has no session_id";
  const session = sessions.get(id) ?? {};
  sessions.set(id, session);
  if (row.op === "session.start") {
    if (session.start) return `starts the session ${id} again`;
    session.start = row;
  } else if (row.op === "session.end") {
    if (!session.start) return `ends the session ${id}, which never started`;
    if (session.end) return `ends the session ${id} again`;
    session.end = row;
  }
  return undefined;
}

function bodyFault(root: string, path: string, { start, end }: Session): string | undefined {
  const file = join(root, path);
  const stats = lstatSync(file);
  if (!stats.isFile()) return "is not a plain file";
  if (stats.size > LIMITS.transcriptBytes) return `is over the limit of ${LIMITS.transcriptBytes / 2 ** 20} MiB`;
  const body = readSessionBody(path, readFileSync(file));
  if (body.kind === "undecodable") return "cannot be decompressed, or read as turns";
  if (body.kind === "purged") return undefined;
  // A crash can tear the last turn of a session that is still open.
  if (end && body.unread.length > 0) return "ends in bytes that are not a turn";
  if (!start) return body.frames.length > 0 ? "holds turns of a session that never started" : undefined;
  const from = Math.min(...timesOf(start, "started_at"));
  const until = end ? Math.max(...timesOf(end, "ended_at")) : Number.POSITIVE_INFINITY;
  let previous = -1;
  for (const { turnSeq, tsNs } of body.frames) {
    if (previous < 0 && turnSeq !== 0) return `starts at turn ${turnSeq} instead of 0`;
    if (turnSeq <= previous) return `has turn ${turnSeq} after turn ${previous}`;
    if (toMs(tsNs) < from || toMs(tsNs) > until) return `has turn ${turnSeq} outside the session's start and end`;
    previous = turnSeq;
  }
  return undefined;
}

export function brokenSessions({ root, sessionRows, files }: Survey): Breach[] {
  const sessions = new Map<string, Session>();
  const breaches: Breach[] = [];
  for (const row of sessionRows.filter(({ op }) => LIFECYCLE.includes(op))) {
    const fault = follow(sessions, row);
    if (fault) breaches.push({ message: `Row ${row.seq} ${fault}.`, seq: row.seq });
  }
  for (const path of files) {
    const id = sessionIdOf(path);
    const fault = id && bodyFault(root, path, sessions.get(id) ?? {});
    if (fault) breaches.push({ message: `${path} ${fault}.`, remedy: BODY_REMEDY, paths: [path] });
  }
  return breaches;
}

/**
 * Finds a marker of the active transcript that was left behind. No process owns a transcript, so a crashed writer shows
 * only by its silence.
 */
export function leftMarker({ root, sessionRows }: Survey): Breach[] {
  const id = readMarker(root);
  if (id === undefined) return [];
  const rows = sessionRows.filter(({ op, extra }) => LIFECYCLE.includes(op) && extra.session_id === id);
  const start = rows.find(({ op }) => op === "session.start");
  const left = (how: string): Breach[] => [{ message: `${MARKER} was left behind: ${how}.` }];
  if (!start) return left("it names no transcript that was started");
  if (rows.length > 1) return left(`the transcript ${id} has ended`);
  const isSilent = isIdle(root, { path: start.path, started_ms: toMs(start.tsNs) });
  return isSilent ? left(`nothing has been added to the transcript ${id} for hours`) : [];
}
