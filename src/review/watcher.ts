// Watches a store's memory folders, and quarantines a file that was changed outside Kedge once it stops changing.
import { setTimeout as sleep } from "node:timers/promises";
import { isoTime } from "../model/dates.ts";
import { toKedgeError } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import type { StoreEngine } from "../store/index.ts";
import type { Finding } from "./compare-with-ledger.ts";
import type { UnavailableFile } from "./file-pages.ts";
import { FolderEvents } from "./folder-events.ts";
import { releaseIdentical } from "./restore.ts";
import { capture, type Permit, scanPage } from "./scan.ts";

/** The prefix that every path has. */
const EVERYTHING = "";
const MOST_WAITING = 200;
const MOST_UNAVAILABLE = 50;
const PAGE_FILES = 1000;

export interface WatchTimes {
  /** How long a changed file must stay as it is before it is captured. */
  settleMs?: number | undefined;
  /** The pause between two full scans where there are no native events, and after a failure. */
  pollMs?: number | undefined;
}

export interface WatcherStatus {
  mode: "native" | "polling" | "stopped";
  /** Why it polls. */
  fallback_reason: string | null;
  /** How many pages it has scanned, and how many of those left more for later. */
  scans: number;
  incomplete_pages: number;
  captured: number;
  /** Changed files that have not yet stayed still for long enough. */
  settling: number;
  unavailable: UnavailableFile[];
  last_scan_at: string | null;
  /** Why the last scan failed, if it did. */
  error: string | null;
}

/** Captures outside changes soon after they are made. One loop does all the work, a bounded page at a time. */
export class Watcher {
  readonly #engine: StoreEngine;
  readonly #permit: Permit;
  readonly #settleMs: number;
  readonly #pollMs: number;
  readonly #stop = new AbortController();
  /** The path prefixes to scan, each with the cursor that it has reached. */
  readonly #waiting = new Map<string, string | undefined>([[EVERYTHING, undefined]]);
  readonly #suspects = new Map<string, { finding: Finding; sinceMs: number }>();
  readonly #unavailable = new Map<string, UnavailableFile>();
  readonly #counts = { scans: 0, incomplete_pages: 0, captured: 0 };
  readonly #ended: Promise<void>;
  #fallback: string | null = null;
  #error: string | null = null;
  #lastScanMs: number | undefined;
  #sweptMs = performance.now();
  #isSweepDue = false;

  /** @internal `release` gives up the claim to be the store's one watcher. */
  constructor(engine: StoreEngine, permit: Permit, release: () => void, times: WatchTimes) {
    this.#engine = engine;
    this.#permit = permit;
    this.#settleMs = times.settleMs ?? LIMITS.watchSettleMs;
    this.#pollMs = times.pollMs ?? LIMITS.watchPollMs;
    const events = new FolderEvents(engine.storePaths.root, {
      changed: (path) => this.#heard(path),
      failed: (error) => {
        this.#fallback = `Native file events failed: ${error instanceof Error ? error.message : error}`;
        engine.log.error(`${this.#fallback}. The watcher polls instead.`);
      },
    });
    this.#ended = this.#run().finally(() => {
      events.close();
      release();
    });
  }

  status(): WatcherStatus {
    return {
      mode: this.#stop.signal.aborted ? "stopped" : this.#fallback ? "polling" : "native",
      fallback_reason: this.#fallback,
      ...this.#counts,
      settling: this.#suspects.size,
      unavailable: [...this.#unavailable.values()],
      last_scan_at: this.#lastScanMs === undefined ? null : isoTime(this.#lastScanMs),
      error: this.#error,
    };
  }

  /** Waits for the scan in progress. Nothing starts after it. */
  close(): Promise<void> {
    this.#stop.abort();
    return this.#ended;
  }

  #heard(path: string): void {
    // An editor that is still saving starts the wait again, even if it has written the same bytes.
    this.#suspects.delete(path);
    if (this.#waiting.size < MOST_WAITING) this.#waiting.set(path, undefined);
    else this.#isSweepDue = true;
  }

  async #run(): Promise<void> {
    const { signal } = this.#stop;
    while (!signal.aborted) {
      let pauseMs = this.#pollMs;
      try {
        await this.#scanNext();
        if (!signal.aborted) await this.#captureSettled();
        this.#error = null;
        pauseMs = this.#waiting.size > 0 ? 0 : this.#settleMs / 4;
      } catch (error) {
        if (!signal.aborted) this.#error = toKedgeError(error).message;
        this.#isSweepDue = true;
      }
      await sleep(pauseMs, undefined, { signal }).catch(() => {});
    }
  }

  async #scanNext(): Promise<void> {
    const isPollDue = this.#fallback !== null && performance.now() - this.#sweptMs >= this.#pollMs;
    if ((this.#isSweepDue || isPollDue) && !this.#waiting.has(EVERYTHING)) {
      this.#isSweepDue = false;
      this.#waiting.set(EVERYTHING, undefined);
    }
    const [[within, cursor] = []] = this.#waiting;
    if (within === undefined) return;
    this.#waiting.delete(within);
    if (!cursor) await releaseIdentical(this.#engine, this.#stop.signal, within);
    const { findings, unavailable, next } = await scanPage(
      this.#engine,
      { within, cursor, limit: PAGE_FILES },
      this.#stop.signal,
    );
    this.#counts.scans++;
    this.#lastScanMs = Date.now();
    if (next !== null) this.#counts.incomplete_pages++;
    // To the back of the queue, so that a long scan does not hold up a single file.
    if (next !== null && !this.#waiting.has(within)) this.#waiting.set(within, next);
    if (within === EVERYTHING) this.#sweptMs = performance.now();
    for (const path of cursor ? [] : this.#unavailable.keys())
      if (path.startsWith(within)) this.#unavailable.delete(path);
    this.#noteUnavailable(unavailable);
    for (const finding of findings) {
      if (this.#suspects.get(finding.path)?.finding.hash === finding.hash) continue;
      this.#suspects.set(finding.path, { finding, sinceMs: performance.now() });
    }
  }

  async #captureSettled(): Promise<void> {
    const settled = [...this.#suspects.values()].filter(({ sinceMs }) => performance.now() - sinceMs >= this.#settleMs);
    const findings = settled.slice(0, PAGE_FILES).map(({ finding }) => finding);
    for (const { path } of findings) this.#suspects.delete(path);
    const { changes, unavailable } = await capture(this.#engine, findings, this.#permit, {
      signal: this.#stop.signal,
    });
    this.#counts.captured += changes.length;
    this.#noteUnavailable(unavailable);
  }

  #noteUnavailable(items: UnavailableFile[]): void {
    for (const item of items) if (this.#unavailable.size < MOST_UNAVAILABLE) this.#unavailable.set(item.path, item);
  }
}
