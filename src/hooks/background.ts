// Decides when a hook should start `kedge refresh` in the background, and starts it.
import { createRequire } from "node:module";
import { DAY_MS } from "../model/dates.ts";
import { systemCode } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import type { Settings } from "../model/settings.ts";
import { isAlive } from "../platform/os/is-alive.ts";
import { isCurrent, markOf, type Stamp } from "../recall/repo-index/stamp.ts";
import { EMBEDDED_BY_RECALL, installedMs } from "../recall/semantic/installed.ts";
import {
  type LaunchNote,
  type Project,
  readLaunchNote,
  type StorePaths,
  writeLaunchNote,
} from "../store/home/index.ts";
import type { StoreEngine } from "../store/index.ts";
import { isMember, isRunner, readSyncNote } from "../store/sharing/index.ts";
import type { HookCall } from "./gate.ts";

const MINUTE_MS = 60_000;
const SYNC_MS = { every: 5 * MINUTE_MS, afterFailure: MINUTE_MS };

export function isRefreshDue(stamp: Stamp | undefined, project: Project, settings: Settings): boolean {
  return !isCurrent(stamp, markOf(project, settings)) || Math.abs(Date.now() - stamp.finished_ms) >= DAY_MS;
}

/** Whether more memories may lack a vector than a recall would embed. Counting them would take a hook too long. */
export function isEmbeddingDue(stamp: Stamp | undefined, { storePaths, catalog }: StoreEngine): boolean {
  const installed_ms = installedMs(storePaths.home);
  if (installed_ms === undefined) return false;
  const embedded = stamp?.embedded;
  return embedded?.installed_ms !== installed_ms || catalog.progress().tip.seq - embedded.rows > EMBEDDED_BY_RECALL;
}

export function isSyncDue({ storePaths, catalog }: StoreEngine): boolean {
  if (!isMember(storePaths)) return false;
  const note = readSyncNote(storePaths);
  const age = Math.abs(Date.now() - (note?.at_ms ?? 0));
  return note?.failure ? age > SYNC_MS.afterFailure : age > SYNC_MS.every || note?.rows !== catalog.progress().tip.seq;
}

/** A first failure may be a kill or a shutdown, and is tried again at once. After that the pauses double. */
function mustWait({ pid, at_ms, tries }: LaunchNote): boolean {
  const age = Math.abs(Date.now() - at_ms);
  return tries < 2 ? age < LIMITS.refreshMs && isAlive(pid) : age < Math.min(2 ** tries * MINUTE_MS, DAY_MS);
}

/** Starts `kedge refresh`, which outlives the hook, ends by itself within a minute, and runs one at a time. */
export function launchRefresh({ home, root, project, env }: HookCall, storePaths: StorePaths): void {
  const last = readLaunchNote(storePaths);
  if (last && mustWait(last)) return;
  const note = { pid: process.pid, at_ms: Date.now(), tries: (last?.tries ?? 0) + 1 };
  try {
    // The note is written first: where it cannot be, a refresh could save nothing either.
    writeLaunchNote(storePaths, note);
    // Under `kedge run` the supervised child does the work, and the note is what wakes it.
    if (isRunner(storePaths)) return;
    // Loaded here, because most hooks never need it and it takes milliseconds.
    const { spawn }: typeof import("node:child_process") = createRequire(import.meta.url)("node:child_process");
    const args = [process.argv[1] ?? "", "refresh", "--background", "--home", home, "--store", root];
    const child = spawn(process.execPath, args, {
      cwd: project.top,
      env,
      detached: true,
      stdio: "ignore",
      windowsHide: true,
    });
    child.on("error", () => {}).unref();
    if (child.pid) writeLaunchNote(storePaths, { ...note, pid: child.pid });
  } catch (error) {
    if (!systemCode(error)) throw error;
  }
}
