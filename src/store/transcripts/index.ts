// Kedge's own transcripts of sessions.
export { extentOf, planTurns, refuseIfEnded } from "./append.ts";
export { makeFolderOf, readBody, salvageBody } from "./body.ts";
export { planEnd, planExpiry, settleFiles } from "./close.ts";
export { noSuchTranscript, type TranscriptEntry } from "./entries.ts";
export { activeTranscript, clearMarker, MARKER, readMarker, writeMarker } from "./marker.ts";
export { assignTurns, dequeueTurns, enqueueTurns, type QueuedTurn, queuedTurns, speakersWaiting } from "./queue.ts";
export { isIdle, planRetention } from "./retention.ts";
export { readSessionBody, type SessionFrame, sessionIdOf } from "./session-frames.ts";
export { planStart } from "./start.ts";
export { decodeTurns, keyName, type NewTurn, parseTurn, type Turn } from "./turns.ts";
