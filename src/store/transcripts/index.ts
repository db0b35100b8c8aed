// Kedge's own transcripts of sessions.

export { activeTranscript, clearMarker, MARKER, readMarker, writeMarker } from "./active-marker.ts";
export { extentOf, planTurns, refuseIfEnded } from "./add-turns.ts";
export { makeFolderOf, readBody, salvageBody } from "./body.ts";
export { planEnd, planExpiry, settleFiles } from "./close.ts";
export { isIdle, planRetention } from "./retention.ts";
export { readSessionBody, type SessionFrame, sessionIdOf } from "./session-frames.ts";
export { planStart } from "./start.ts";
export { noSuchTranscript, type TranscriptEntry } from "./transcript-rows.ts";
export {
  assignTurns,
  dequeueTurns,
  enqueueTurns,
  type QueuedTurn,
  queuedTurns,
  sessionsWithQueuedTurns,
} from "./turn-queue.ts";
export { decodeTurns, keyName, type NewTurn, parseTurn, type Turn } from "./turns.ts";
