// Reads the new part of a session's log or journal, and queues the findings and transcript turns that it gives.
import { partFor } from "../../clients/names.ts";
import { SESSION_LOGS } from "../../clients/session-logs.ts";
import type { Stretch } from "../../clients/shared/session-log/reader.ts";
import { type SessionEvent, startsTurn } from "../../model/session-event.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import { countCitations } from "../../recall/usage/usage.ts";
import type { StoreEngine } from "../../store/index.ts";
import { spoolUse } from "../../store/sharing/index.ts";
import { enqueueTurns } from "../../store/transcripts/index.ts";
import { boundaryOf } from "../boundaries/boundary.ts";
import { countCommands } from "../commands/count.ts";
import { extractFindings } from "../extract/extract-findings.ts";
import { enqueue } from "../save/pending.ts";
import { turnsOf } from "../transcripts/event-turns.ts";
import { takeJournal } from "./journal.ts";
import { completeRewind } from "./rewind.ts";
import { factsOf, type Session, type SessionId, Sessions } from "./sessions.ts";
import { count, noteUnderstood } from "./tally.ts";

/** The cursor of a session whose record is its hook events. */
const JOURNALLED = "journal";

export interface Capture {
  engine: StoreEngine;
  state: Database;
}

/** A session whose new events are to be read. */
export interface Reading extends SessionId {
  /** What the user typed, if another tool's stop hook has since sent the agent on. */
  typed?: string | undefined;
}

export function readStretch(session: Session): Stretch | undefined {
  const reader = partFor(SESSION_LOGS, session.agent);
  if (!reader || !session.transcript || session.cursor === JOURNALLED) return undefined;
  return reader.read({ session: session.session, path: session.transcript }, session.cursor || undefined);
}

/** Notes whether the client's format is still understood, judging by one run of its records. */
function judgeFormat(state: Database, session: Session, events: SessionEvent[], strange: number): void {
  const hasPrompt = events.some((event) => startsTurn(event) && !("text" in event && event.text === ""));
  const hasReply = events.some(({ type }) => type === "reply");
  if (hasPrompt || hasReply) {
    // Half a turn among strange records proves nothing: the other half may be what has changed.
    if ((hasPrompt && hasReply) || strange === 0) noteUnderstood(state, session.agent);
    return;
  }
  // Clients often gain new kinds of bookkeeping, and after the last turn there is nothing else to read.
  const isAfterLastTurn = session.has_ended && session.progress;
  if (!isAfterLastTurn && events.length === 0) count(state, session.agent, { unknown: strange });
}

/** A client may pass off a stop hook's feedback as typed. What the prompt hook made of it is taken back. */
function withoutFeedback({ events, isAtEnd }: Stretch, typed: string | undefined): SessionEvent[] {
  if (typed === undefined || !isAtEnd) return events;
  const last = events.findLast((event) => event.type === "prompt");
  if (!last || typed.includes(last.text)) return events;
  return events.map((event) => (event === last ? { type: "rewind", undone: [last] } : event));
}

/** Reads one stretch. Its findings and cursor are saved together, so nothing is lost or read twice. True at the end. */
function step(capture: Capture, id: Reading): boolean {
  const { state, engine } = capture;
  const sessions = new Sessions(state);
  const before = sessions.get(id);
  if (!before) return true;
  const stretch = readStretch(before);
  return state.transaction(() => {
    const session = sessions.get(id);
    if (session?.cursor !== before.cursor) return false;
    const journal = takeJournal(state, id);
    const isJournalled = session.cursor === JOURNALLED || journal.some(startsTurn);
    const recorded = isJournalled ? journal : [...(stretch ? withoutFeedback(stretch, id.typed) : []), ...journal];
    const events = recorded.filter(({ type }) => type !== "read");
    const facts = { ...factsOf(session), ...stretch?.facts };
    const extracted = extractFindings(engine, session, recorded, facts, boundaryOf(engine.storePaths, session, facts));
    const { findings, citations, runs, said, progress, excluded, failed } = extracted;
    enqueue(
      capture,
      findings.map((finding) => completeRewind(state, finding)),
    );
    countCommands(engine, state, runs, findings);
    enqueueTurns(engine.storePaths, state, id, turnsOf(engine, said));
    spoolUse(engine.storePaths, id.session, "cited", countCitations(state, citations));

    const isAtEnd = isJournalled || (stretch?.isAtEnd ?? true);
    const { understood = 0, unknown = 0, failed: broken = 0 } = isJournalled ? {} : (stretch?.counts ?? {});
    // A subagent's records give no events, and were still seen and left out.
    const passedOver = facts.isSubagent && events.length === 0 ? understood : 0;
    count(state, id.agent, {
      seen: events.length + passedOver,
      excluded: excluded + passedOver,
      failed: failed + broken,
    });
    if (passedOver > 0) noteUnderstood(state, id.agent);
    else judgeFormat(state, session, events, unknown + broken);
    if (broken > 0) engine.log.info(`capture: skipped ${broken} broken or oversized records of a ${id.agent} session`);
    sessions.update(id, {
      cursor: isJournalled ? JOURNALLED : stretch?.cursor,
      facts: JSON.stringify(facts, (_, value) => (typeof value === "string" ? engine.redact(value).text : value)),
      progress: recorded.length > 0 ? JSON.stringify(progress) : undefined,
      is_exposed: Number(progress.isExposed),
      is_due: Number(!isAtEnd),
    });
    return isAtEnd;
  });
}

/** Reads on from where the last read stopped, until the end or the deadline. True if it reached the end. */
export function readSession(capture: Capture, id: Reading, deadline: number): boolean {
  do {
    if (step(capture, id)) return true;
  } while (Date.now() < deadline);
  return false;
}
