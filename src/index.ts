// The library's public surface. test/api/surface.txt pins every name and type that is exported here.
export { type Appended, appendToStore } from "./api/append.ts";
export type { Briefing } from "./api/briefing.ts";
export type { SessionImportOptions } from "./api/capture.ts";
export type { CodeMap, MapUnit } from "./api/code-map.ts";
export type { DreamReport, DreamSummary, Dreams, ProposalState } from "./api/dreams.ts";
export type { GuardReport, Rehearsal } from "./api/guards.ts";
export type { Hub, HubStanding, UnsentChange } from "./api/hub.ts";
export { checkInstructions, type InstructionFinding, type InstructionsChecked } from "./api/instructions.ts";
export type { StoreLocation } from "./api/locate.ts";
export type { Browsed } from "./api/memories/browse.ts";
export type { WithCanon } from "./api/memories/canon.ts";
export type { Checked, MemoryVerdict, Unchecked } from "./api/memories/check.ts";
export type { CommitView } from "./api/memories/commits.ts";
export type { Forgotten } from "./api/memories/forget.ts";
export type { Hit, MemoryView } from "./api/memories/memory-view.ts";
export type { Pinned } from "./api/memories/pin.ts";
export type { ClientTranscript, Purged } from "./api/memories/purge.ts";
export type { Recalled } from "./api/memories/recall.ts";
export type { Related, Remembered } from "./api/memories/remember.ts";
export type { Undone } from "./api/memories/undo.ts";
export type { ChangeOptions, Confirmed, MemoryChangeOptions, Saved, WriteOptions } from "./api/memories/writing.ts";
export type { Batched, Reverted } from "./api/places/batch.ts";
export type { Moved } from "./api/places/move.ts";
export type { RepeatedRule } from "./api/places/repeated-rules.ts";
export type { StoreStatus } from "./api/places/reports.ts";
export type { PublishedMemory } from "./api/published/publish.ts";
export { checkRepository, type RepositoryChecked } from "./api/published/repository.ts";
export type { PublishedStatus } from "./api/published/status.ts";
export type { Suggestion } from "./api/published/suggest.ts";
export type { UsedMemory } from "./api/reports/usage.ts";
export type { Review, ReviewAct, ReviewOptions, WatchOptions } from "./api/review.ts";
export { type OpenOptions, openStore, type Store } from "./api/store.ts";
export type { Transcript, TranscriptEnded, Transcripts } from "./api/transcripts.ts";
export { adoptStore, restoreArchive } from "./api/transfer.ts";
export type { Distilled } from "./api/upkeep/distil.ts";
export type { Diagnosis } from "./api/upkeep/doctor.ts";
export type { EmbedOptions } from "./api/upkeep/model.ts";
export { type Embedded, installModel, type ModelStatus, removeModel } from "./api/upkeep/model.ts";
export { checkProof, proveStore } from "./api/upkeep/prove.ts";
export type { Refreshed, TeamRefreshed } from "./api/upkeep/refresh.ts";
export type { Repaired } from "./api/upkeep/repair.ts";
export { type Verified, type VerifyOptions, verifyStore } from "./api/upkeep/verify.ts";
export type { Explained } from "./api/why/why.ts";
export type { Backfilled } from "./capture/sessions/backfill.ts";
export type { PendingStep } from "./clients/shared/settings/client-setup.ts";
export type { ProposedChange } from "./code/published/proposed.ts";
export type { Check } from "./doctor/checks.ts";
export type { StoreState } from "./doctor/judge-invariants.ts";
export type { RepairMove, RepairPlan } from "./doctor/repair-plan.ts";
export type { DreamApplied } from "./dreams/apply.ts";
export type { Dreamt } from "./dreams/dream.ts";
export type { Relation } from "./dreams/related.ts";
export type { DreamUndone } from "./dreams/undo.ts";
export { type ErrorCode, KedgeError, type Problem } from "./model/errors.ts";
export type { JoinInput } from "./model/hub/library-options.ts";
export type { HubCandidate, HubFigures, HubJob, HubVerdict } from "./model/hub/messages.ts";
export type { OnProgress, Progress } from "./model/progress.ts";
export { LIMITS } from "./model/public-limits.ts";
export type { PublishedProblem } from "./model/published.ts";
export type { BrowseInput } from "./model/schemas/browse.ts";
export type { DreamChoice, DreamInput, DreamMetrics, Proposal } from "./model/schemas/dream.ts";
export type {
  Anchor,
  AppendInput,
  CheckInput,
  CheckInstructionsInput,
  ConfirmInput,
  EditInput,
  Evidence,
  ForgetInput,
  ListInput,
  MapInput,
  Memory,
  MoveInput,
  Operation,
  PurgeInput,
  RecallInput,
  RememberInput,
  RepairInput,
  Seen,
  Sidecar,
} from "./model/schemas/memory.ts";
export type { ConsolidateOptions, Proof, ProveInput, TrustedRoots } from "./model/schemas/proof.ts";
export type { ChangeListInput, ResolveInput, RestoreInput, ScanInput } from "./model/schemas/review.ts";
export type { Guard, GuardInput } from "./model/schemas/rule.ts";
export type {
  RetentionInput,
  TranscriptEndInput,
  TranscriptReadInput,
  TranscriptStartInput,
  TurnInput,
} from "./model/schemas/transcript.ts";
export type { ImportFormat, LeftOut } from "./model/schemas/transfer.ts";
export type {
  AdoptableField,
  Audience,
  ChangeReason,
  ChangeStatus,
  Freshness,
  HubRole,
  Kind,
  Origin,
  Role,
  Status,
  TranscriptClass,
} from "./model/vocabulary.ts";
export type { GuardCounts } from "./recall/guards/counts.ts";
export type { CommitCounts, CommitFile } from "./recall/history/commit-index.ts";
export type { Ranking } from "./recall/rank/why.ts";
export type { ModelInstalled, ModelSource } from "./recall/semantic/install-model.ts";
export type { Usage } from "./recall/usage/usage.ts";
export type { AdoptableValues, FieldDifference, Unadoptable } from "./review/differences.ts";
export type { UnavailableFile } from "./review/file-pages.ts";
export type { ChangeList, OutsideChange } from "./review/outside-changes.ts";
export type { Preview, RestoreCandidate } from "./review/preview.ts";
export type { Resolved } from "./review/resolve.ts";
export type { RestoredFiles } from "./review/restore.ts";
export type { Scanned } from "./review/scan.ts";
export type { Watcher, WatcherStatus } from "./review/watcher.ts";
export type { ClientReport } from "./setup/inspect.ts";
export type { Applied, StoreFile } from "./store/brain/index.ts";
export type { Consolidated, Decided, HistoryEntry } from "./store/index.ts";
export type { Accepted } from "./store/maintenance.ts";
export type { Turn } from "./store/transcripts/index.ts";
export type { Joined } from "./sync/join.ts";
export type { Synced } from "./sync/sync.ts";
export type { AdoptOptions } from "./transfer/adopt/adopt.ts";
export type { Adoption, AdoptionProblem } from "./transfer/adopt/adoption-state.ts";
export type { Archived, ArchiveOptions } from "./transfer/archive/export.ts";
export type { LedgerState, NeededKey } from "./transfer/archive/inventory.ts";
export type { Restored, RestoreOptions } from "./transfer/archive/restore.ts";
export type { Exported, ExportFormat, ExportOptions } from "./transfer/export/export-shareable.ts";
export type { ImportOptions } from "./transfer/import/import.ts";
export type { Imported } from "./transfer/import/report.ts";
export type { ImportSource } from "./transfer/read-lines.ts";
