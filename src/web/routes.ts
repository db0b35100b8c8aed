// What the page and its server say to each other. Types only, so that the browser's code can import them.
//
// `GET /` gives a page with `<div id="app">`, which loads `/app.js` and `/app.css` under a nonce. Every route is
// `POST /api/<name>` with a JSON body, and the header `X-CSRF-Token` from `<meta name="csrf-token">`.
// No request names a path. Any status but 200 comes with a `Refusal`.

import type { Browsed } from "../api/browse.ts";
import type { Diagnosis } from "../api/doctor.ts";
import type { Activity, Freshnesses, Overview } from "../api/figures.ts";
import type { Forgotten } from "../api/forget.ts";
import type { CaptureStatus, SessionLog } from "../api/sessions.ts";
import type { Store } from "../api/store.ts";
import type { Transcript } from "../api/transcripts.ts";
import type { UsedMemory } from "../api/usage.ts";
import type { Saved } from "../api/writing.ts";
import type { DreamUndone } from "../curate/undo.ts";
import type { ActivityInput, BrowseInput, SessionLogInput } from "../model/browse-schemas.ts";
import type { ErrorCode } from "../model/errors.ts";
import type { ChangeListInput, Choice } from "../model/review-schemas.ts";
import type { EditInput, ForgetInput } from "../model/schemas.ts";
import type { TranscriptReadInput } from "../model/transcript-schemas.ts";
import type { Usage } from "../recall/usage.ts";
import type { ChangeList } from "../review/changes.ts";
import type { Preview } from "../review/preview.ts";
import type { Resolved } from "../review/resolve.ts";
import type { Scanned } from "../review/scan.ts";
import type { WatcherStatus } from "../review/watcher.ts";
import type { HistoryEntry } from "../store/history.ts";
import type { Decided } from "../store/inbox.ts";
import type { Turn } from "../store/transcripts/turns.ts";
import type { Undone } from "../store/undo.ts";
import type { DreamPage } from "./dream-page.ts";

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
  /** The last run's, until the next has finished. */
  result: Result | null;
  refusal: Refusal | null;
  finished_at: string | null;
}

type Nothing = Record<string, never>;
type Id = { id: string };

interface Routes {
  /** Cheap enough to ask every few seconds. Other answers are out of date once `seq` has moved. */
  overview: { request: Nothing; response: Overview & { watcher: WatcherStatus | null } };

  /** Search and filters. The inbox is `{ status: "candidate" }`. */
  memories: { request: Omit<BrowseInput, "file">; response: Browsed };
  /** `history` is oldest first, with each revision's whole text. */
  memory: {
    request: Id;
    response: { memory: Awaited<ReturnType<Store["show"]>>; history: HistoryEntry[]; usage: Usage };
  };
  /** Give the `hash` that was shown as `if_hash`. */
  "memory/edit": { request: Id & Omit<EditInput, "share" | "anchors">; response: Saved };
  "memory/share": { request: Id & { share: boolean }; response: Saved };
  "memory/confirm": { request: Id; response: Saved };
  "memory/forget": { request: Id & ForgetInput; response: Forgotten };
  "memory/undo": { request: Id; response: Undone };

  "inbox/accept": { request: { ids: string[] }; response: { decided: Decided[] } };
  "inbox/reject": { request: { ids: string[] }; response: { decided: Decided[] } };

  changes: { request: ChangeListInput; response: ChangeList };
  /** One page of files, or one memory's. */
  "changes/scan": {
    request: { id?: string | undefined; capture?: boolean | undefined; cursor?: string | undefined };
    response: Scanned;
  };
  /** The nonce works once, for a while, from this page, and for what the preview offers. */
  "change/preview": { request: { change_id: string }; response: Omit<Preview, "digest"> & { nonce: string } };
  "change/resolve": { request: Choice & { nonce: string }; response: Resolved };

  transcript: { request: TranscriptReadInput; response: { transcript: Transcript; turns: Turn[] } };

  /** The latest dream, a page of proposals at a time, and the one that this page may have started. */
  dream: { request: { offset?: number }; response: { job: Job<{ dream_id: string }>; dream: DreamPage | null } };
  "dream/start": { request: Nothing; response: Job<{ dream_id: string }> };
  "dream/apply": { request: { dream_id: string; proposals: string[] }; response: { applied: string[] } };
  /** The id is a proposal's or a dream's. */
  "dream/undo": { request: Id; response: DreamUndone };

  /** The first request starts it, and `again` starts it anew. */
  doctor: { request: { again?: boolean }; response: Job<Diagnosis> };
  capture: { request: Nothing; response: CaptureStatus };
  activity: { request: ActivityInput; response: Activity };
  freshness: { request: Nothing; response: Freshnesses };
  usage: { request: Nothing; response: { most_used: UsedMemory[] } };
  sessions: { request: SessionLogInput; response: { sessions: SessionLog[] } };
}

export type RouteName = keyof Routes;
export type RequestOf<Name extends RouteName> = Routes[Name]["request"];
export type ResponseOf<Name extends RouteName> = Routes[Name]["response"];
