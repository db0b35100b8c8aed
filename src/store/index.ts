// What the rest of Kedge may use of the store: open it, query its catalog, read a memory and plan a change.
export type { Consolidated } from "./audit/consolidate.ts";
export { type BatchEntry, Catalog, type MemoryCount, type MemoryEntry } from "./db/catalog.ts";
export { APPLIED_OP, type DreamEntry, UNDONE_OP } from "./db/dream-rows.ts";
export type { IndexUpdater } from "./db/index-updater.ts";
export { KeptState } from "./db/kept-state.ts";
export {
  DOC,
  EVERY_AGENT,
  EVERYTHING,
  type MemoryFilter,
  SERVED,
  type SqlFragment,
  selectMemories,
  USERS_RULES,
} from "./db/memory-filter.ts";
export { copyOfState, openState, stateOrCopy } from "./db/state.ts";
export { type EngineOptions, StoreEngine, type WriteMode } from "./engine.ts";
export { codeFingerprint } from "./memories/code-fingerprint.ts";
export { planEdit, ruleParts } from "./memories/edit.ts";
export { firstRevision, type HistoryEntry, readHistory, rowsAbout } from "./memories/history.ts";
export { type Decided, planAcceptance, planRejection } from "./memories/inbox.ts";
export { anchorsAfterEdit } from "./memories/kept-anchors.ts";
export { folderOfKind, parseMemory, textHash } from "./memories/memory-file.ts";
export { type Current, MemoryPlan, type NewMemory, type Outcome, outcomeOf } from "./memories/memory-plan.ts";
export { type Copy, copiesOf, hasMovedAway, movable, planArrival, planDeparture } from "./memories/move.ts";
export { idOfPath, newBatchId, newMemoryId, newRevision, newSalt } from "./memories/new-ids.ts";
export { pinBytes, pinnedText, pinOf, pinRoom, planPins, planRestoredPins, planUnpin } from "./memories/pins.ts";
export {
  hasChangedSince,
  mustPropose,
  proposeForgetting,
  proposeSuperseding,
  proposeTeamVersion,
  proposeUnguarding,
  targetsOf,
  type Waiting,
} from "./memories/proposals.ts";
export {
  entryById,
  findMemory,
  lostMemory,
  readVerified,
  recordedMemory,
  safeToServe,
  storedMemory,
  verifiedMemory,
} from "./memories/read-verified.ts";
export { type AnchoredRequest, planRemember, scrubRequest, toReplace } from "./memories/remember.ts";
export { isRestricted, tryUnseal, unseal } from "./memories/restricted.ts";
export { hidesEpisodes, ownAgent, type Scope } from "./memories/scope.ts";
export { redactName, redactUnderLabels, Scrubber, withoutSecrets } from "./memories/scrub.ts";
export {
  changesInForce,
  planRevert,
  planUndo,
  proposeUndo,
  reinstate,
  stillInForce,
  type Undone,
} from "./memories/undo.ts";
export { type Choice, choiceRow, guardParts } from "./published/choices.ts";
export type { PublishedFile, PublishedHead, PublishedNews } from "./published/published-rows.ts";
export { capturedPath } from "./quarantine/quarantine-folder.ts";
export { cacheFile, cacheLinks, checkFolder, isCacheLinked, refuseLinks } from "./write/path-checks.ts";
export { Plan } from "./write/plan.ts";
export { readStoreFile } from "./write/store-files.ts";
export { isUnwritable } from "./write/unwritable.ts";
