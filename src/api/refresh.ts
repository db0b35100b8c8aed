import { join } from "node:path";
import { rehearseCatchUp } from "../capture/catch-up.ts";
import { toKedgeError } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import { plural } from "../model/text.ts";
import { buildDigest } from "../recall/digest/build.ts";
import { writeStamp } from "../recall/digest/stamp.ts";
import { clearLaunchNote } from "../store/launch-note.ts";
import { takeFileLock } from "../store/lock.ts";
import type { Project } from "../store/project.ts";
import { copyOfState } from "../store/state.ts";
import type { Storage } from "../store/storage.ts";
import { finishCapture } from "./capture.ts";
import { sweep } from "./check.ts";
import { embedInRefresh } from "./model.ts";
import type { Request } from "./request.ts";
import { refreshTeam, type TeamRefreshed } from "./team-refresh.ts";
import { expireInRefresh } from "./transcripts.ts";

/** No new work is begun after this, which leaves time to finish what is in hand. */
const BACKGROUND_WORK_MS = (LIMITS.refreshMs * 2) / 3;

export interface Refreshed {
  /** How many ledger rows the index covers. */
  rows: number;
  /** The integration branch and its head; null where there is none. */
  branch: string | null;
  commit: string | null;
  /** The directories whose entries were made or replaced. */
  rebuilt: string[];
  /** How many directories are left for the next refresh. */
  pending: number;
  /** The files of standing instructions. */
  canon: string[];
  /** Why there is no map, what was left out, and what the distiller did. */
  notes: string[];
  /** For a member of a hub, if the sync succeeded. */
  hub?: TeamRefreshed | undefined;
  /** In a dry run, how many memories the capture that waits would add. */
  would_capture?: number;
}

export async function withRefreshLock<Result>(
  storage: Storage,
  waitMs: number,
  work: () => Promise<Result>,
): Promise<Result> {
  const unlock = await takeFileLock(join(storage.site.state, "refresh.lock"), waitMs);
  return work().finally(unlock);
}

/** Each step saves as it goes and stops at the deadline, so that the next refresh goes on from there. */
async function runSteps(request: Request, project: Project, deadline: number): Promise<Refreshed> {
  const { storage } = request;
  const rows = await storage.read(() => storage.witness.tip.seq);
  // First, because hooks withhold what it has not settled.
  await sweep(request, deadline);
  await finishCapture(storage, (Date.now() + deadline) / 2);
  await expireInRefresh(storage);
  request.usage.readCommits();
  const { hub, borrow, notes } = await refreshTeam(request, project, deadline);
  if (hub?.pulled) await sweep(request, deadline);
  const { stamp, rebuilt, ...built } = await buildDigest(storage, project, deadline, borrow);
  notes.push(...built.notes);
  // Past the deadline, the refresh stays due.
  const finished = { ...stamp, finished_ms: Date.now() };
  if (finished.finished_ms < deadline) writeStamp(storage.site.root, finished);

  const embedded = await embedInRefresh(storage, deadline);
  if (embedded) writeStamp(storage.site.root, { ...finished, embedded });
  clearLaunchNote(storage.site);
  const { branch = null, commit = null } = stamp.head ?? {};
  return {
    rows,
    branch,
    commit,
    rebuilt,
    pending: stamp.pending,
    canon: stamp.canon.map(({ path }) => path),
    notes,
    hub,
  };
}

/** Plans the one step that writes to the ledger. The others only rebuild what is derived, and are left out. */
export async function planRefresh({ storage }: Request): Promise<Refreshed> {
  const rows = await storage.read(() => storage.witness.tip.seq);
  const state = copyOfState(storage.site);
  const would_capture = await rehearseCatchUp({ storage, state }).finally(() => state.close());
  const notes = [`Would save ${plural(would_capture, "captured memory", "captured memories")}.`];
  return { rows, branch: null, commit: null, rebuilt: [], pending: 0, canon: [], notes, would_capture };
}

export async function refresh(request: Request, project: Project, background: boolean): Promise<Refreshed> {
  const { storage } = request;
  const deadline = background ? Date.now() + BACKGROUND_WORK_MS : Number.POSITIVE_INFINITY;
  try {
    return await withRefreshLock(storage, background ? 0 : LIMITS.refreshMs, () =>
      runSteps(request, project, deadline),
    );
  } catch (error) {
    const failure = toKedgeError(error);
    // Nobody sees a background refresh's output, but `kedge status` shows the log.
    if (background && failure.code !== "LOCKED")
      storage.log.error(`The refresh failed. ${failure.message} ${failure.remedy}`);
    throw failure;
  }
}
