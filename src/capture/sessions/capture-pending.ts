import { systemCode } from "../../model/errors.ts";
import { dropOldCursors } from "../boundaries/visited.ts";
import { dropOldTyping } from "../rules/typed-log.ts";
import { peek, waiting } from "../save/pending.ts";
import { rehearseSaving, saveFindings } from "../save/save-findings.ts";
import { endRecordings, recordTurns } from "../transcripts/record.ts";
import { type Capture, type Reading, readSession } from "./read-session.ts";
import { Sessions } from "./sessions.ts";
import { count } from "./tally.ts";

/** A record that cannot be read is counted and logged, and must not keep the others from being read. */
function readOrReport(capture: Capture, id: Reading, deadline: number): boolean {
  try {
    return readSession(capture, id, deadline);
  } catch (error) {
    if (!systemCode(error) || /^(SQLITE_BUSY|INVALID_SETTINGS)/.test(systemCode(error))) throw error;
    capture.engine.log.error(`A ${id.agent} transcript could not be read. ${(error as Error).message}`);
    count(capture.state, id.agent, { failed: 1 });
    new Sessions(capture.state).update(id, { is_due: 0 });
    return true;
  }
}

export interface PendingCaptured {
  /** Nothing is left for a later run. */
  isDone: boolean;
  kept: number;
}

/** Reads `first` and whatever earlier runs left, then saves what waits. */
export async function capturePending(capture: Capture, deadline: number, first?: Reading): Promise<PendingCaptured> {
  const { state, engine } = capture;
  if (!engine.settings.capture) return { isDone: true, kept: 0 };
  const sessions = new Sessions(state);
  // Half of the time is kept for saving, or a long backlog would be read and never stored.
  const readUntil = (Date.now() + deadline) / 2;
  let isDone = !first || readOrReport(capture, first, readUntil);
  // A session in mid-turn will be read when its turn ends, unless its client was killed, which a refresh makes good.
  for (const session of sessions.due().filter(({ in_turn }) => !first || !in_turn)) {
    isDone = Date.now() < readUntil && readOrReport(capture, session, readUntil) && isDone;
  }
  if (!first) {
    sessions.dropOld();
    dropOldTyping(state);
    dropOldCursors(engine.storePaths.home);
  }
  // Turns are recorded before findings are saved, so that the findings' rows can name their transcript.
  isDone = (await recordTurns(capture, (Date.now() + deadline) / 2)) && isDone;
  const { kept } = await saveFindings(capture, deadline, { isPatient: !first });
  if (!first || engine.settings.transcripts !== "off") await endRecordings(capture, deadline);
  return { isDone: isDone && waiting(state).count === 0, kept };
}

/** How many memories `capturePending` would add. It moves the cursors in `state`, which must be a private copy. */
export async function rehearseCapture(capture: Capture): Promise<number> {
  const { state, engine } = capture;
  if (!engine.settings.capture) return 0;
  for (const session of new Sessions(state).due()) readOrReport(capture, session, Infinity);
  return rehearseSaving(engine, peek(state, waiting(state).count));
}
