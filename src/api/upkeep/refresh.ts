// `store.refresh`: the slow upkeep that hooks put off, such as verdicts, capture, sync, the code map and embeddings.

import { rehearseCapture } from "../../capture/sessions/capture-pending.ts";
import { updateWordIndex } from "../../code/word-index/update.ts";
import { toKedgeError } from "../../model/errors.ts";
import type { HubJob } from "../../model/hub/messages.ts";
import { LIMITS } from "../../model/limits.ts";
import { plural } from "../../model/text.ts";
import { takeFileLock } from "../../platform/file-lock.ts";
import { updateCommitIndex } from "../../recall/history/update.ts";
import { type Borrow, buildRepoIndex, cleanerOf } from "../../recall/repo-index/build-index.ts";
import { type WorkedIn, workedIn } from "../../recall/repo-index/build-order.ts";
import { areFalseLinesCurrent } from "../../recall/repo-index/false-lines.ts";
import { indexProgress, mapProgress, writeStamp } from "../../recall/repo-index/stamp.ts";
import { releaseIdentical } from "../../review/restore.ts";
import { clearLaunchNote, type Project, statePath } from "../../store/home/index.ts";
import { copyOfState, type StoreEngine } from "../../store/index.ts";
import { isMember, isRunner } from "../../store/sharing/index.ts";
import { borrowFrom, doSharedWork } from "../../sync/shared-work.ts";
import { clientOf, synchronise } from "../../sync/sync.ts";
import { finishCapture, withState } from "../capture.ts";
import { refreshFalseLines } from "../loaded-instructions.ts";
import type { Environment } from "../locate.ts";
import { cacheVerdicts } from "../memories/check.ts";
import { unreadNote } from "../memories/commits.ts";
import { catchUpOnPublished, readClaims } from "../published/catch-up.ts";
import type { Request } from "../request.ts";
import { expireInRefresh } from "../transcripts.ts";
import { embedInRefresh } from "./model.ts";

/** How long after the sync's deadline an answer from the hub is still waited for. */
const GRACE_MS = 5000;
/** A runner pulls a long log in short turns, so that a stop hook can take the sync lock between two of them. */
const RUNNER_TURN_MS = 500;

export interface TeamRefreshed {
  pushed: number;
  pulled: number;
  /** The shared jobs that this machine did. */
  jobs: HubJob[];
}

interface TeamStep {
  hub?: TeamRefreshed;
  borrow?: Borrow;
  notes: string[];
}

/** The sync and the shared work, as a step of a refresh. It leaves time for the other steps, and never fails them. */
async function refreshTeam({ engine, workspace }: Request, project: Project, end: number): Promise<TeamStep> {
  const { storePaths, log } = engine;
  const step: TeamStep = { notes: [] };
  if (!isMember(storePaths)) return step;
  const half = (): number => (Date.now() + end) / 2;
  const deadline = isRunner(storePaths) ? Date.now() + RUNNER_TURN_MS : half();
  try {
    const { synced, memberInfo } = await synchronise(engine, { deadline, giveUpAt: half() + GRACE_MS });
    step.hub = { pushed: synced.pushed, pulled: synced.pulled, jobs: [] };
    step.notes.push(...synced.notes);
    const hub = clientOf(storePaths, end + GRACE_MS);
    // Agents read the code map too, so where review is required, entries that no curator has seen are not taken.
    if (!memberInfo.requires_review) step.borrow = borrowFrom(hub);
    if (memberInfo.role === "reader" || synced.is_partial || !workspace.hasCode) return step;
    const context = { engine, workspace, hub, top: project.top, deadline: half() };
    const { jobs, notes } = await doSharedWork(context, project, memberInfo.jobs);
    step.hub.jobs = jobs;
    step.notes.push(...notes);
  } catch (error) {
    const { message, remedy } = toKedgeError(error);
    step.notes.push(`The ${step.hub ? "team's shared work" : "sync"} failed. ${message} ${remedy}`);
    // A failed sync has its own note, which `kedge status` shows for as long as it holds.
    if (step.hub) log.error(step.notes.at(-1) as string);
  }
  return step;
}

/** A history that git cannot read must not cost the code map, or make every session start a refresh. */
async function indexCommits(engine: StoreEngine, project: Project, deadline: number) {
  try {
    const unread = await updateCommitIndex(engine, project, deadline, 2 * LIMITS.historyWaitMs);
    return { isDue: unread > 0, notes: unread > 0 ? [unreadNote(unread)] : [] };
  } catch (error) {
    const { code, message, remedy } = toKedgeError(error);
    if (code !== "LOCKED" && code !== "IO_FAILED") throw error;
    return { isDue: code === "LOCKED", notes: [`The commits were not indexed. ${message} ${remedy}`] };
  }
}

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
  /** The project's instruction files, such as CLAUDE.md. */
  canon: string[];
  /** Why there is no map, what was left out, and what the distiller did. */
  notes: string[];
  /** For a member of a hub, if the sync succeeded. */
  hub?: TeamRefreshed | undefined;
  /** In a dry run, how many memories the capture that waits would add. */
  would_capture?: number;
}

export async function withRefreshLock<Result>(
  engine: StoreEngine,
  waitMs: number,
  work: () => Promise<Result>,
): Promise<Result> {
  const unlock = await takeFileLock(statePath(engine.storePaths, "refresh.lock"), waitMs);
  return work().finally(unlock);
}

export const placesOfWork = (engine: StoreEngine): Promise<WorkedIn> =>
  engine.read(() => withState(engine, (state) => workedIn(engine.catalog.db, state)));

/**
 * Each step saves as it goes and stops at its deadline, so that the next refresh goes on from there. It gets a share
 * of the time that is left, so that no step can keep the later ones from ever running.
 */
async function runSteps(request: Request, here: Environment, deadline: number): Promise<Refreshed> {
  const { engine, workspace } = request;
  const { project } = here;
  const share = (part: number): number => Date.now() + (deadline - Date.now()) * part;
  const indexWords = async (until: number): Promise<number> =>
    workspace.hasCode ? updateWordIndex(engine, workspace.judgeOf().tree, cleanerOf(engine), until) : 0;
  // A store that refuses this write still gets the rest of its upkeep.
  await releaseIdentical(engine).catch((error) =>
    engine.log.error(`A file that matches the ledger again is still withheld. ${toKedgeError(error).message}`),
  );
  const rows = await engine.read(() => engine.witness.tip.seq);
  await engine.read(() => catchUpOnPublished(request, here));
  const isPublishedRead = await engine.read(() => readClaims(request, share(1 / 2)));
  // Verdicts come early, because hooks withhold a memory whose verdict is not cached.
  await cacheVerdicts(request, share(1 / 4));
  // A new store has nothing else for the first prompt of its first session.
  await indexCommits(engine, project, share(1 / 8));
  let unindexed = await indexWords(share(1 / 2));
  await finishCapture(engine, share(1 / 2));
  await expireInRefresh(engine);
  request.usage.readCommits();
  const { hub, borrow, notes } = await refreshTeam(request, project, deadline);
  const isJudged = (await cacheVerdicts(request, share(1 / 2))) && isPublishedRead;
  if (unindexed > 0) unindexed = await indexWords(share(1 / 2));
  // That check takes seconds in a large repository, so one that nobody asked for is not repeated for the same commit.
  if (deadline === Infinity || !areFalseLinesCurrent(engine.storePaths.root, project))
    await refreshFalseLines(here, engine.storePaths.root, share(1 / 2));
  const { stamp, rebuilt } = await buildRepoIndex(engine, project, {
    deadline,
    borrow,
    worked: () => placesOfWork(engine),
  });
  // Asked again, because the stamp must not vouch for a tip that the branch reached after the first time.
  const commits = await indexCommits(engine, project, share(1 / 2));
  // With work left, the refresh stays due.
  const finished = { ...stamp, unindexed, finished_ms: isJudged && unindexed === 0 && !commits.isDue ? Date.now() : 0 };
  writeStamp(engine.storePaths.root, finished);
  notes.push(...stamp.notes, ...mapProgress(finished), ...indexProgress(finished), ...commits.notes);
  if (!isJudged) notes.push("Some memories are left for the next refresh to check.");

  const embedded = await embedInRefresh(engine, deadline);
  if (embedded) writeStamp(engine.storePaths.root, { ...finished, embedded });
  // A runner's worker clears the note before it starts, so one that is here now asks for another refresh.
  if (!isRunner(engine.storePaths)) clearLaunchNote(engine.storePaths);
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
export async function planRefresh({ engine }: Request): Promise<Refreshed> {
  const rows = await engine.read(() => engine.witness.tip.seq);
  const state = copyOfState(engine.storePaths);
  const would_capture = await rehearseCapture({ engine, state }).finally(() => state.close());
  const notes = [`Would save ${plural(would_capture, "captured memory", "captured memories")}.`];
  return { rows, branch: null, commit: null, rebuilt: [], pending: 0, canon: [], notes, would_capture };
}

export async function refresh(request: Request, here: Environment, background: boolean): Promise<Refreshed> {
  const { engine } = request;
  const deadline = background ? Date.now() + BACKGROUND_WORK_MS : Number.POSITIVE_INFINITY;
  try {
    return await withRefreshLock(engine, background ? 0 : LIMITS.refreshMs, () => runSteps(request, here, deadline));
  } catch (error) {
    const failure = toKedgeError(error);
    // Nobody sees a background refresh's output, but `kedge status` shows the log.
    if (background && failure.code !== "LOCKED")
      engine.log.error(`The refresh failed. ${failure.message} ${failure.remedy}`);
    throw failure;
  }
}
