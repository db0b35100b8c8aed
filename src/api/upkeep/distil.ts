// `store.distil`: sends episodes to the configured model in batches, within a daily cap, and saves its candidates.
import { addressOf, CallFailed, connect, type DistillerSettings } from "../../capture/distil/endpoint.ts";
import { listQueue, takeBatch } from "../../capture/distil/episode-queue.ts";
import { questionFor, readProposals } from "../../capture/distil/model-proposals.ts";
import { RunLog } from "../../capture/distil/run-log.ts";
import { saveProposals } from "../../capture/distil/save.ts";
import { ownerOnly } from "../../model/caller.ts";
import { KedgeError, toKedgeError } from "../../model/errors.ts";
import { refusePlainHttp } from "../../model/hub/plain-http.ts";
import { LIMITS } from "../../model/limits.ts";
import { plural } from "../../model/text.ts";
import { takeFileLock } from "../../platform/file-lock.ts";
import { statePath } from "../../store/home/index.ts";
import type { Request } from "../request.ts";

const DEFAULT_DAILY_CALLS = 20;
const CALL_MS = 120_000;
/** With less time than this left, a call would be paid for and then abandoned. */
const SHORTEST_CALL_MS = 20_000;
/** Leaves time to save the last answer before a background refresh is ended. */
const IN_REFRESH_MS = LIMITS.refreshMs - 10_000;

type Env = Record<string, string | undefined>;

export interface Distilled {
  endpoint: string;
  /** Calls made, failed ones included; in a dry run, those that would be. */
  calls: number;
  /** How many more the daily cap allows. */
  calls_left: number;
  /** The episodes that were distilled; in a dry run, those that would be sent. */
  episodes: string[];
  /** The new candidates. */
  saved: string[];
  /** Proposals that were malformed, or whose evidence is not in their episode. */
  dropped: number;
  /** Proposals from a passage that already gave a memory, or an episode that has since changed. */
  skipped: number;
  /** Episodes left for a later run. */
  waiting: number;
  /** Episodes that have failed too often to be sent again. */
  given_up: number;
  /** The failed call that ended the run. What came before it is saved. */
  failure: { message: string; remedy: string } | null;
}

interface Run {
  settings: DistillerSettings;
  env: Env;
  dryRun: boolean;
  endMs: number;
}

async function drain({ engine, workspace }: Request, runLog: RunLog, run: Run): Promise<Distilled> {
  const { settings, env, dryRun, endMs } = run;
  if (!settings.allow_http) refusePlainHttp(addressOf(settings), 'add `"allow_http": true` to the distiller setting');
  const cap = settings.daily_calls ?? DEFAULT_DAILY_CALLS;
  const ask = dryRun ? undefined : connect(settings, env);
  const { waiting } = await engine.read(() => listQueue(engine, runLog));
  const tally = { calls: 0, episodes: [] as string[], saved: [] as string[], dropped: 0, skipped: 0 };
  let failure: Distilled["failure"] = null;

  while (!failure && endMs - Date.now() >= SHORTEST_CALL_MS) {
    // Taken inside a dry-run write, so that no answer is paid for that the store would refuse.
    const batch = await engine.write(() => takeBatch(engine, runLog, waiting), { dryRun: true });
    const isStillWanted = JSON.stringify(engine.settings.distiller) === JSON.stringify(settings);
    if (batch.length === 0 || !isStillWanted || !runLog.reserveCall(cap)) break;
    tally.calls++;
    try {
      if (ask) {
        const reply = await ask(questionFor(batch), Math.min(CALL_MS, Math.max(0, endMs - Date.now())));
        const { proposals, dropped } = readProposals(reply, batch);
        const saved = await saveProposals(engine, workspace, proposals);
        tally.saved.push(...saved);
        tally.dropped += dropped;
        tally.skipped += proposals.length - saved.length;
      }
      runLog.record(batch, "done");
      tally.episodes.push(...batch.map(({ id }) => id));
    } catch (error) {
      if (!(error instanceof CallFailed)) throw error;
      if (error.blamesEpisodes) runLog.record(batch, "failed");
      failure = { message: error.message, remedy: error.remedy };
    }
  }

  const left = await engine.read(() => listQueue(engine, runLog));
  const counts = { calls_left: runLog.callsLeft(cap), waiting: left.waiting.length, given_up: left.givenUp };
  return { endpoint: addressOf(settings), ...tally, ...counts, failure };
}

/** One run at a time, so that no episode is paid for twice. A dry run works on a private copy of the log. */
async function runAlone(request: Request, run: Run, waitMs: number): Promise<Distilled> {
  const { engine } = request;
  const unlock = run.dryRun ? undefined : await takeFileLock(statePath(engine.storePaths, "distiller.lock"), waitMs);
  let runLog: RunLog | undefined;
  try {
    runLog = new RunLog(engine, run);
    return await drain(request, runLog, run);
  } finally {
    runLog?.close();
    unlock?.();
  }
}

export async function distil(request: Request, env: Env, dryRun: boolean): Promise<Distilled> {
  const { engine, caller } = request;
  ownerOnly(caller, "send episodes to a model");
  const settings = await engine.read(() => engine.settings.distiller);
  if (!settings) {
    const remedy = `Name one: kedge config distiller '{"provider": "openai", "model": "NAME"}'`;
    throw new KedgeError("INVALID_SETTINGS", "No distiller is configured.", remedy);
  }
  return runAlone(request, { settings, env, dryRun, endMs: Number.POSITIVE_INFINITY }, LIMITS.lockWaitMs);
}

/** The last step of a refresh, in the minute from `startMs`. It never fails the refresh: it logs, and returns notes. */
export async function distilInRefresh(request: Request, env: Env, startMs: number): Promise<string[]> {
  const { log, settings } = request.engine;
  if (!settings.distiller || !settings.capture) return [];
  const failed = ({ message, remedy }: { message: string; remedy: string }): string[] => {
    const note = `The distiller stopped. ${message} ${remedy}`;
    log.error(note);
    return [note];
  };
  try {
    const run = { settings: settings.distiller, env, dryRun: false, endMs: startMs + IN_REFRESH_MS };
    const { calls, saved, dropped, failure } = await runAlone(request, run, 0);
    if (calls === 0) return [];
    log.info(`distiller: calls ${calls}, candidates ${saved.length}, dropped ${dropped}`);
    const note = `The distiller made ${plural(calls, "call")} and saved ${plural(saved.length, "candidate")}.`;
    return failure ? [note, ...failed(failure)] : [note];
  } catch (error) {
    const failure = toKedgeError(error);
    return failure.code === "LOCKED" ? [] : failed(failure);
  }
}
