// Writes the queued turns of hooked sessions to their transcripts, and ends the transcripts of finished sessions.
import { KedgeError } from "../../model/errors.ts";
import type { Plan, StoreEngine } from "../../store/index.ts";
import {
  assignTurns,
  dequeueTurns,
  extentOf,
  isIdle,
  planEnd,
  planTurns,
  type QueuedTurn,
  queuedTurns,
  sessionsWithQueuedTurns,
  type TranscriptEntry,
} from "../../store/transcripts/index.ts";
import { waiting } from "../save/pending.ts";
import type { Capture } from "../sessions/read-session.ts";
import { type SessionId, Sessions } from "../sessions/sessions.ts";
import { count } from "../sessions/tally.ts";
import { openTranscriptOf, planRecording } from "./record-start.ts";

/** Few enough that a batch of the longest turns, encrypted, fits in half a transcript. */
const BATCH = 32;

function isWritten({ storePaths, catalog }: StoreEngine, { transcript, turn_seq }: QueuedTurn): boolean {
  const entry = catalog.transcripts.byId(transcript);
  return entry !== undefined && turn_seq < (entry.ended_ms === null ? extentOf(storePaths.root, entry) : entry).turns;
}

/** Each turn's place is noted before it is written, so that after a kill it is neither lost nor written twice. */
function planBatch({ engine, state }: Capture, plan: Plan, speaker: SessionId): void {
  const queued = queuedTurns(engine.storePaths, state, speaker, BATCH);
  const entry = openTranscriptOf(engine, speaker);
  // Another process has just ended the transcript, and the next round starts a new one.
  if (!entry && engine.settings.transcripts !== "off") return;
  if (entry?.classification === "confidential" && engine.settings.transcripts === "restricted") {
    const remedy = `Run \`kedge transcript end ${entry.id}\`.`;
    throw new KedgeError("CONFLICT", `The transcript ${entry.id} is not restricted, and could not be ended.`, remedy);
  }
  const fresh = queued.filter((one) => one.turn && !isWritten(engine, one));
  if (entry && fresh.length > 0) {
    const first = planTurns(
      engine,
      plan,
      entry,
      speaker.agent,
      fresh.flatMap(({ turn }) => turn ?? []),
    );
    plan.beforeRows.push(() => assignTurns(state, fresh, entry.id, first));
  }
  plan.afterRows.push(() => dequeueTurns(state, queued));
}

/** True for a refusal that trying again would only repeat. */
const isFinalRefusal = (error: unknown): error is KedgeError =>
  error instanceof KedgeError &&
  ["ACL_DENIED", "KEY_MISSING", "OUTSIDE_EDIT", "STORE_DAMAGED", "CONFLICT", "TOO_LARGE"].includes(error.code);

/** A transcript that cannot be ended must not keep memories from being saved. */
async function end({ engine }: Capture, { id, actor }: TranscriptEntry, reason: string): Promise<boolean> {
  try {
    await engine.write((plan) => {
      const entry = engine.catalog.transcripts.byId(id);
      // A refusal would add a row at every turn of every later session.
      if (entry?.ended_ms === null && !plan.access.denial(actor, entry.path))
        planEnd(engine, plan, entry, { actor, reason });
    });
    return true;
  } catch (error) {
    if (!isFinalRefusal(error)) throw error;
    engine.log.error(`The transcript ${id} could not be ended. ${error.message}`);
    return false;
  }
}

async function recordBatch(capture: Capture, speaker: SessionId): Promise<void> {
  const { engine, state } = capture;
  const findOpen = () => engine.read(() => openTranscriptOf(engine, speaker));
  try {
    const open = await findOpen();
    // The owner who has just asked for encryption must not get another turn in plain text.
    const { transcripts: wanted } = engine.settings;
    if (open && wanted !== "off" && open.classification !== wanted) await end(capture, open, "reclassified");
    if (!(await findOpen())) await engine.write((plan) => planRecording(engine, plan, speaker));
    await engine.write((plan) => planBatch(capture, plan, speaker));
  } catch (error) {
    if (!isFinalRefusal(error)) throw error;
    const unfit = ["TOO_LARGE", "STORE_DAMAGED"].includes(error.code) ? await findOpen() : undefined;
    if (unfit && unfit.turns > 0 && (await end(capture, unfit, error.message)) && !(await findOpen())) return;
    engine.log.error(`Turns of a ${speaker.agent} session were not recorded. ${error.message}`);
    count(state, speaker.agent, { failed: 1 });
    dequeueTurns(state, queuedTurns(engine.storePaths, state, speaker, -1));
  }
}

/** Moves waiting turns into their transcripts, until the deadline. True if none is left. */
export async function recordTurns(capture: Capture, deadline: number): Promise<boolean> {
  for (
    let [speaker] = sessionsWithQueuedTurns(capture.state);
    speaker;
    [speaker] = sessionsWithQueuedTurns(capture.state)
  ) {
    await recordBatch(capture, speaker);
    if (Date.now() >= deadline) return sessionsWithQueuedTurns(capture.state).length === 0;
  }
  return true;
}

/** Ends the transcripts of sessions that are over. Some clients never say so, and theirs end once they are idle. */
export async function endRecordings(capture: Capture, deadline: number): Promise<void> {
  const { engine, state } = capture;
  // Findings and turns that are still queued need their transcript to be open.
  if (waiting(state).count > 0 || sessionsWithQueuedTurns(state).length > 0) return;
  for (const entry of await engine.read(() => engine.catalog.transcripts.ofOpenSessions())) {
    const session = new Sessions(state).get({ agent: entry.actor, session: entry.session ?? "" });
    if (session?.has_ended && !session.is_due) await end(capture, entry, "session ended");
    else if (Date.now() < deadline && isIdle(engine.storePaths.root, entry)) await end(capture, entry, "idle");
  }
}
