export { type Appended, appendToStore } from "./api/append.ts";
export type { Browsed } from "./api/browse.ts";
export type { WithCanon } from "./api/canon.ts";
export type { SessionImportOptions } from "./api/capture.ts";
export type { Checked, MemoryVerdict, Unchecked } from "./api/check.ts";
export type { CodeMap, MapUnit } from "./api/code-map.ts";
export type { Distilled } from "./api/distil.ts";
export type { Diagnosis } from "./api/doctor.ts";
export type { DreamReport, Dreams, ProposalState } from "./api/dreams.ts";
export type { Forgotten } from "./api/forget.ts";
export type { Hub, HubStanding, UnsentChange } from "./api/hub.ts";
export type { StoreLocation } from "./api/locate.ts";
export type { EmbedOptions } from "./api/model.ts";
export { type Embedded, installModel, type ModelStatus, removeModel } from "./api/model.ts";
export { checkProof, proveStore } from "./api/prove.ts";
export type { ClientTranscript, Purged } from "./api/purge.ts";
export type { Recalled } from "./api/recall.ts";
export type { Refreshed } from "./api/refresh.ts";
export type { Related, Remembered } from "./api/remember.ts";
export type { Repaired } from "./api/repair.ts";
export type { Review, ReviewAct, ReviewOptions, WatchOptions } from "./api/review.ts";
export type { StoreStatus } from "./api/status.ts";
export { type OpenOptions, openStore, type Store } from "./api/store.ts";
export type { TeamRefreshed } from "./api/team-refresh.ts";
export type { Transcript, TranscriptEnded, Transcripts } from "./api/transcripts.ts";
export { adoptStore, restoreArchive } from "./api/transfer.ts";
export type { Undone } from "./api/undo.ts";
export type { UsedMemory } from "./api/usage.ts";
export { type Verified, type VerifyOptions, verifyStore } from "./api/verify.ts";
export type { Hit, MemoryView } from "./api/views.ts";
export type { ChangeOptions, Confirmed, MemoryChangeOptions, Saved, WriteOptions } from "./api/writing.ts";
export type { Backfilled } from "./capture/backfill.ts";
export type { DreamApplied } from "./curate/apply.ts";
export type { Dreamt } from "./curate/dream.ts";
export type { Relation } from "./curate/related.ts";
export type { DreamUndone } from "./curate/undo.ts";
export type { Check } from "./doctor/checks.ts";
export type { StoreState } from "./doctor/examine.ts";
export type { RepairMove, RepairPlan } from "./doctor/repair-plan.ts";
export type { BrowseInput } from "./model/browse-schemas.ts";
export type { DreamChoice, DreamInput, DreamMetrics, Proposal } from "./model/dream-schemas.ts";
export { type ErrorCode, KedgeError, type Problem } from "./model/errors.ts";
export type { JoinInput } from "./model/hub-input-schemas.ts";
export type { HubCandidate, HubFigures, HubJob, HubVerdict } from "./model/hub-schemas.ts";
export type { OnProgress, Progress } from "./model/progress.ts";
export type { ConsolidateOptions, Proof, ProveInput, TrustedRoots } from "./model/proof-schemas.ts";
export { LIMITS } from "./model/public-limits.ts";
export type { ChangeListInput, ResolveInput, ScanInput } from "./model/review-schemas.ts";
export type {
  Anchor,
  AppendInput,
  CheckInput,
  ConfirmInput,
  EditInput,
  Evidence,
  ForgetInput,
  ListInput,
  MapInput,
  Memory,
  Operation,
  PurgeInput,
  RecallInput,
  RememberInput,
  RepairInput,
  Seen,
  Sidecar,
} from "./model/schemas.ts";
export type {
  RetentionInput,
  TranscriptEndInput,
  TranscriptReadInput,
  TranscriptStartInput,
  TurnInput,
} from "./model/transcript-schemas.ts";
export type { ImportFormat, LeftOut } from "./model/transfer-schemas.ts";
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
export type { Usage } from "./recall/usage.ts";
export type { Ranking } from "./recall/why.ts";
export type { ChangeList, OutsideChange } from "./review/changes.ts";
export type { AdoptableValues, FieldDifference, Unadoptable } from "./review/differences.ts";
export type { UnavailableFile } from "./review/page.ts";
export type { Preview, RestoreCandidate } from "./review/preview.ts";
export type { Resolved } from "./review/resolve.ts";
export type { Scanned } from "./review/scan.ts";
export type { Watcher, WatcherStatus } from "./review/watcher.ts";
export type { PendingStep } from "./setup/client.ts";
export type { ClientReport } from "./setup/clients.ts";
export type { ModelInstalled, ModelSource } from "./setup/model-install.ts";
export type { Accepted } from "./store/accept.ts";
export type { Consolidated } from "./store/consolidate.ts";
export type { HistoryEntry } from "./store/history.ts";
export type { Decided } from "./store/inbox.ts";
export type { Applied } from "./store/operations.ts";
export type { StoreFile } from "./store/read-file.ts";
export type { Turn } from "./store/transcripts/turns.ts";
export type { Joined } from "./sync/join.ts";
export type { Synced } from "./sync/sync.ts";
export type { AdoptOptions } from "./transfer/adopt/adopt.ts";
export type { Adoption, AdoptionProblem } from "./transfer/adopt/note.ts";
export type { Archived, ArchiveOptions } from "./transfer/archive/export.ts";
export type { LedgerState, NeededKey } from "./transfer/archive/inventory.ts";
export type { Restored, RestoreOptions } from "./transfer/archive/restore.ts";
export type { ImportOptions } from "./transfer/import/import.ts";
export type { Imported } from "./transfer/import/report.ts";
export type { ImportSource } from "./transfer/lines.ts";
export type { Exported, ExportFormat, ExportOptions } from "./transfer/share.ts";
