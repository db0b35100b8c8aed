// What the page and its server say to each other. Types only, so that the browser's code can import them.
//
// `GET /` gives a page with `<div id="app">`, which loads `/app.js` and `/app.css` under a nonce. Every route is
// `POST /api/<name>` with a JSON body, and the header `X-CSRF-Token` from `<meta name="csrf-token">`.
// No request names a path. Any status but 200 comes with a `Refusal`.
// A decision names what was shown, and is refused if that has changed.

import type { Rehearsal } from "../api/guards.ts";
import type { InstructionsChecked } from "../api/instructions.ts";
import type { Browsed } from "../api/memories/browse.ts";
import type { Forgotten } from "../api/memories/forget.ts";
import type { Confirmed, Saved } from "../api/memories/writing.ts";
import type { StoreStatus } from "../api/places/reports.ts";
import type { PublishedStatus } from "../api/published/status.ts";
import type { Activity, FreshnessReport, Overview } from "../api/reports/figures.ts";
import type { SessionPage, SessionReport } from "../api/reports/sessions.ts";
import type { UsedMemory } from "../api/reports/usage.ts";
import type { Transcript } from "../api/transcripts.ts";
import type { Diagnosis } from "../api/upkeep/doctor.ts";
import type { DreamUndone } from "../dreams/undo.ts";
import type { ErrorCode } from "../model/errors.ts";
import type { ActivityInput, BrowseInput, SessionReportInput } from "../model/schemas/browse.ts";
import type { EditInput, ForgetInput, Seen } from "../model/schemas/memory.ts";
import type { ChangeListInput, Choice } from "../model/schemas/review.ts";
import type { TranscriptReadInput } from "../model/schemas/transcript.ts";
import type { ChangeList } from "../review/outside-changes.ts";
import type { Preview } from "../review/preview.ts";
import type { Resolved } from "../review/resolve.ts";
import type { RestoredFiles } from "../review/restore.ts";
import type { Scanned } from "../review/scan.ts";
import type { WatcherStatus } from "../review/watcher.ts";
import type { Decided, Undone } from "../store/index.ts";
import type { Turn } from "../store/transcripts/index.ts";
import type { DreamPage } from "./dream-page.ts";
import type { InboxPage, MemoryPage } from "./memory-page.ts";

/** `SIGNED_OUT` needs a new link from the terminal, and `PAGE_EXPIRED` a reload. */
export type AccessCode = "SIGNED_OUT" | "PAGE_EXPIRED" | "FORBIDDEN" | "BUSY" | "TIMED_OUT" | "PREVIEW_EXPIRED";

export interface Refusal {
  error: string;
  code: ErrorCode | AccessCode;
  remedy: string;
}

/** Work that reads every file runs beside the server. Ask again while it is `running`. */
export interface Job<Result> {
  running: boolean;
  /** Null while it is running. */
  result: Result | null;
  refusal: Refusal | null;
  finished_at: string | null;
}

export type ShownStatus = Pick<StoreStatus, "week" | "clients" | "capture" | "client_checks" | "problems" | "warnings">;

type Nothing = Record<string, never>;
type Id = { id: string };

interface Routes {
  /** Cheap enough to ask every few seconds. Other answers are out of date once `seq` has moved. */
  overview: { request: { rescan?: boolean }; response: Overview & { watcher: WatcherStatus | null } };

  /** Search and filters. */
  memories: { request: Omit<BrowseInput, "file">; response: Browsed };
  memory: { request: Id; response: MemoryPage };
  "memory/edit": { request: Seen & Omit<EditInput, "share" | "anchors" | "if_hash">; response: Saved };
  "memory/share": { request: Seen & { share: boolean }; response: Saved };
  "memory/pin": { request: Seen & { pin: boolean }; response: unknown };
  /** `reason` is what the page said of its code. */
  "memory/confirm": { request: Seen & { reason: string | null }; response: Confirmed };
  "memory/forget": { request: Seen & ForgetInput; response: Forgotten };
  "memory/undo": { request: Seen; response: Undone };

  inbox: { request: Pick<BrowseInput, "cursor">; response: InboxPage };
  /** What the guard that waits on a memory would have stopped. It can take seconds, so it is no part of `inbox`. */
  "guard/rehearse": { request: Id; response: { rehearsal: Rehearsal | null } };
  "inbox/accept": { request: { candidates: Seen[]; affected: Seen[] }; response: { decided: Decided[] } };
  "inbox/reject": { request: { candidates: Seen[] }; response: { decided: Decided[] } };

  changes: { request: ChangeListInput; response: ChangeList };
  /** One page of files, or one memory's. */
  "changes/scan": {
    request: { id?: string | undefined; capture?: boolean | undefined; cursor?: string | undefined };
    response: Scanned;
  };
  /** Puts the recorded text of every changed file back, which needs no preview. */
  "changes/restore": { request: Nothing; response: RestoredFiles };
  /** The nonce works once, for a while, from this page, and for what the preview offers. */
  "change/preview": { request: { change_id: string }; response: Omit<Preview, "digest"> & { nonce: string } };
  "change/resolve": { request: Choice & { nonce: string }; response: Resolved };

  transcript: { request: TranscriptReadInput; response: { transcript: Transcript; turns: Turn[] } };

  /** A dream, by default the latest, a page of proposals at a time. `job` is the one that this page may have started. */
  dream: {
    request: { dream_id?: string | undefined; cursor?: number };
    response: { job: Job<{ dream_id: string }>; dream: DreamPage | null; next: number | null };
  };
  "dream/start": { request: Nothing; response: Job<{ dream_id: string }> };
  "dream/apply": { request: { dream_id: string; proposals: string[] }; response: { applied: string[] } };
  /** The id is a proposal's or a dream's. */
  "dream/undo": { request: Id; response: DreamUndone };

  /** The first request starts it. `again` drops its verdict, and the next is of a run that began after that. */
  doctor: { request: { again?: boolean }; response: Job<Diagnosis> };
  /** As `doctor`, for the week's figures, the clients, and problems such as a sync that failed. */
  status: { request: { again?: boolean }; response: Job<ShownStatus> };
  /** As `doctor`, for the false lines of the instruction files. */
  instructions: { request: { again?: boolean }; response: Job<InstructionsChecked> };
  published: { request: Nothing; response: { published: PublishedStatus | null } };
  activity: { request: ActivityInput; response: Activity };
  freshness: { request: Nothing; response: FreshnessReport };
  usage: { request: Nothing; response: { most_used: UsedMemory[] } };
  sessions: { request: SessionReportInput; response: SessionPage };
  session: { request: Pick<SessionReport, "agent" | "session">; response: { report: SessionReport | null } };
}

export type RouteName = keyof Routes;
/** These take a `cursor`, and give the `next` one. */
export type PagedRoute = "memories" | "inbox" | "changes" | "dream" | "sessions";
export type RequestOf<Name extends RouteName> = Routes[Name]["request"];
export type ResponseOf<Name extends RouteName> = Routes[Name]["response"];
