import { systemCode } from "../model/errors.ts";
import { Bars } from "../store/erasure/bars.ts";
import { type Finding, sourceKey } from "./finding.ts";
import { flush, rehearseFlush } from "./flush.ts";
import { changedNotes, type NotePlaces } from "./notes/notes.ts";
import { enqueue, peek, waiting } from "./pending.ts";
import { withoutPurged } from "./purged.ts";
import { type Capture, type Reading, readSession } from "./read-session.ts";
import { endRecordings, recordTurns } from "./record.ts";
import { factsOf, type SessionId, Sessions } from "./sessions.ts";
import { count } from "./tally.ts";
import { isWanted } from "./wanted.ts";

/** Queues the notes that have changed since the session's startup, or since the last look. */
export function readNotes(capture: Capture, id: SessionId, places: NotePlaces): void {
  const { state, storage } = capture;
  const sessions = new Sessions(state);
  const session = sessions.get(id);
  if (!session?.notes) return;
  const { notes, failures, snapshot } = changedNotes(places, session.notes);
  if (snapshot === session.notes && failures.length === 0) return;
  const redact = (text: string): string => storage.redact(text).text;
  const wanted = notes.filter(({ source, body }) =>
    isWanted(storage.settings, session, factsOf(session), { type: "note", path: source, text: body }),
  );
  const findings = wanted.map(
    ({ source, title, body, kind, tags }): Finding => ({
      ...id,
      type: "note",
      key: sourceKey("note", source),
      kind,
      title: title && redact(title),
      body: redact(body),
      tags: tags.map(redact),
      at: undefined,
      top: session.top,
    }),
  );
  for (const { source, cause } of failures) storage.log.error(`The note ${source} was not captured: ${cause}`);
  state.transaction(() => {
    enqueue(state, withoutPurged(new Bars(storage), findings));
    count(state, id.agent, { seen: notes.length, excluded: notes.length - wanted.length, failed: failures.length });
    sessions.update(id, { notes: snapshot });
  });
}

/** A record that cannot be read is counted and logged, and must not keep the others from being read. */
function readOrReport(capture: Capture, id: Reading, deadline: number): boolean {
  try {
    return readSession(capture, id, deadline);
  } catch (error) {
    if (!systemCode(error) || /^(SQLITE_BUSY|INVALID_SETTINGS)/.test(systemCode(error))) throw error;
    capture.storage.log.error(`A ${id.agent} transcript could not be read. ${(error as Error).message}`);
    count(capture.state, id.agent, { failed: 1 });
    new Sessions(capture.state).update(id, { is_due: 0 });
    return true;
  }
}

export interface CaughtUp {
  /** Nothing is left for a later run. */
  isDone: boolean;
  kept: number;
}

/** Reads `first` and whatever earlier runs left, then saves what waits. */
export async function catchUp(capture: Capture, deadline: number, first?: Reading): Promise<CaughtUp> {
  const { state, storage } = capture;
  if (!storage.settings.capture) return { isDone: true, kept: 0 };
  const sessions = new Sessions(state);
  // Half of the time is kept for saving, or a long backlog would be read and never stored.
  const readUntil = (Date.now() + deadline) / 2;
  let isDone = !first || readOrReport(capture, first, readUntil);
  // A session in mid-turn will be read when its turn ends, unless its client was killed, which a refresh makes good.
  for (const session of sessions.due().filter(({ in_turn }) => !first || !in_turn)) {
    isDone = Date.now() < readUntil && readOrReport(capture, session, readUntil) && isDone;
  }
  if (!first) sessions.dropOld();
  // First, so that the rows of what was found can name their transcript.
  isDone = (await recordTurns(capture, (Date.now() + deadline) / 2)) && isDone;
  const { kept } = await flush(capture, deadline);
  if (!first || storage.settings.transcripts !== "off") await endRecordings(capture, deadline);
  return { isDone: isDone && waiting(state).count === 0, kept };
}

/** How many memories a full catch-up would add. It reads on in `state`, which must be a private copy. */
export async function rehearseCatchUp(capture: Capture): Promise<number> {
  const { state, storage } = capture;
  if (!storage.settings.capture) return 0;
  for (const session of new Sessions(state).due()) readOrReport(capture, session, Infinity);
  return rehearseFlush(storage, peek(state, waiting(state).count));
}
