import { toKedgeError } from "../../model/errors.ts";
import { TRANSCRIPT_ID } from "../../model/vocabulary.ts";
import { sha256Hex } from "../../platform/hash.ts";
import type { Plan, StoreEngine } from "../../store/index.ts";
import { planStart, type TranscriptEntry } from "../../store/transcripts/index.ts";
import type { SessionId } from "../sessions/sessions.ts";

/** Leaves room in an id for the number of a resumption. */
const SESSION_CHARS = 120;

/** The session's own id where that can be a file's name. A session that is resumed gets a number after it. */
function freeId({ catalog, redact }: StoreEngine, { agent, session }: SessionId): string {
  const isUsable = TRANSCRIPT_ID.test(session) && session.length <= SESSION_CHARS && redact(session).kinds.length === 0;
  const base = isUsable ? session : `${agent}-${sha256Hex(session).slice(0, 16)}`;
  let id = base;
  for (let part = 2; catalog.transcripts.byId(id); part++) id = `${base}.${part}`;
  return id;
}

export const openTranscriptOf = (engine: StoreEngine, { agent, session }: SessionId): TranscriptEntry | undefined =>
  engine.catalog.transcripts.ofSession(agent, engine.redact(session).text);

/** Starts a hooked session's transcript, unless it has one open. Several may be open, so none is the active one. */
export function planRecording(engine: StoreEngine, plan: Plan, speaker: SessionId): void {
  const { transcripts: classification, transcript_days: retention_days } = engine.settings;
  if (classification === "off" || openTranscriptOf(engine, speaker)) return;
  const session = engine.redact(speaker.session).text;
  planStart(engine, plan, {
    id: freeId(engine, speaker),
    actor: speaker.agent,
    classification,
    retention_days,
    session,
  });
}

/**
 * Starts the transcript at a prompt, so that what the agent saves in its first turn names it. A turn's end retries a
 * failure.
 */
export async function beginRecording(engine: StoreEngine, speaker: SessionId): Promise<void> {
  try {
    if (await engine.read(() => openTranscriptOf(engine, speaker))) return;
    await engine.write((plan) => {
      if (!plan.access.denial(speaker.agent, "sessions/")) planRecording(engine, plan, speaker);
    });
  } catch (error) {
    engine.log.info(`A ${speaker.agent} session's transcript starts later. ${toKedgeError(error).message}`);
  }
}
