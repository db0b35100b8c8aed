// The library's side of capture: importing past sessions, finishing what hooks left, and reporting capture's health.
import { statSync } from "node:fs";
import { type Backfilled, backfill } from "../capture/sessions/backfill.ts";
import { type CaptureHealth, captureHealth } from "../capture/sessions/capture-health.ts";
import { capturePending } from "../capture/sessions/capture-pending.ts";
import type { Connection } from "../capture/sessions/silent-clients.ts";
import { readTallies } from "../capture/sessions/tally.ts";
import { CLIENT_NAMES } from "../clients/names.ts";
import { SESSION_LOGS } from "../clients/session-logs.ts";
import { ownerOnly } from "../model/caller.ts";
import { KedgeError } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import type { OnProgress } from "../model/progress.ts";
import type { Database } from "../platform/sqlite/database.ts";
import type { ClientReport } from "../setup/inspect.ts";
import { receiptsFile } from "../setup/receipts.ts";
import { pointerFile, readSettings, registryFile, storePathsOf, workTrees } from "../store/home/index.ts";
import { copyOfState, openState, type StoreEngine, stateOrCopy } from "../store/index.ts";
import type { Environment } from "./locate.ts";
import type { Request } from "./request.ts";

export interface SessionImportOptions {
  /** One session log, instead of all that the client has for this project. */
  path?: string | undefined;
  dryRun?: boolean | undefined;
  onProgress?: OnProgress;
}

export async function importSessions(
  { engine, caller }: Request,
  here: Environment,
  client: string,
  options: SessionImportOptions,
): Promise<Backfilled> {
  const { path, dryRun = false, onProgress } = options;
  // A file's "user" lines become the user's rules, and an agent could have written the file.
  if (path !== undefined) ownerOnly(caller, "import a transcript by its path");
  if (!here.code)
    throw new KedgeError(
      "NOT_INITIALISED",
      "There is no project here whose sessions could be read.",
      "Run this in the project's folder.",
    );
  const state = dryRun
    ? copyOfState(engine.storePaths)
    : openState(engine.storePaths, engine.log.info, LIMITS.lockWaitMs);
  const { env, userHome } = here;
  const request = { client, top: here.code.top, path, dryRun, onProgress, env, userHome };
  return backfill({ engine, state }, request).finally(() => state.close());
}

export interface PastSessions {
  client: string;
  sessions: number;
}

/** What `importSessions` would find, for each client of which the store at `root` has read nothing yet. */
export function unreadSessions(here: Environment, root: string): PastSessions[] {
  const storePaths = storePathsOf(here.home, root);
  if (!here.code || !readSettings(here.home, storePaths).capture) return [];
  const state = copyOfState(storePaths);
  const known = readTallies(state).flatMap(({ agent, seen }) => (seen > 0 ? agent : []));
  state.close();
  const tops = workTrees(here.code.top);
  return CLIENT_NAMES.filter((client) => !known.includes(client))
    .map((client) => ({ client, sessions: SESSION_LOGS[client].find(tops, here, { onUnreadable() {} }).length }))
    .filter(({ sessions }) => sessions > 0);
}

/** Reads and saves whatever the hooks had no time for, or the store could not take. */
export async function finishCapture(engine: StoreEngine, deadline: number): Promise<void> {
  const state = openState(engine.storePaths, engine.log.info, LIMITS.lockWaitMs);
  await capturePending({ engine, state }, deadline).finally(() => state.close());
}

/** The clients that should be delivering sessions. One with a known problem is left out, and reported separately. */
function connectionOf(
  { env, home, userHome, project: workspace, code }: Environment,
  reports: ClientReport[],
): Connection | undefined {
  const project = workspace.main ?? workspace;
  if (!code || !project.pointer?.enabled) return undefined;
  const ready = reports.filter(({ installed, problems, pending }) => installed && problems.length === 0 && !pending);
  const pointerAt = !project.pointer.insteadOf && project.git?.commonDir;
  const writtenByInit = [receiptsFile(home), pointerAt ? pointerFile(pointerAt) : registryFile(home)];
  const sinceMs = Math.max(
    ...writtenByInit.map((file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Date.now()),
  );
  return { clients: ready.map(({ name }) => name), top: code.top, home, sinceMs, env, userHome };
}

/** Reads the state database, also on a disk that is read-only or full. */
export function withState<Result>(
  { storePaths, log, isReadOnly }: StoreEngine,
  read: (state: Database) => Result,
): Result {
  const state = isReadOnly ? copyOfState(storePaths) : stateOrCopy(storePaths, log.info, LIMITS.lockWaitMs);
  try {
    return read(state);
  } finally {
    state.close();
  }
}

export function readCaptureHealth(engine: StoreEngine, here: Environment, clients: ClientReport[]): CaptureHealth {
  return withState(engine, (state) => captureHealth(state, engine.settings.capture, connectionOf(here, clients)));
}
