import { toKedgeError } from "../../model/errors.ts";
import type { HubJob } from "../../model/hub/messages.ts";
import type { Borrow } from "../../recall/repo-index/build.ts";
import type { Project } from "../../store/home/project.ts";
import { isMember, isRunner } from "../../store/sharing/membership.ts";
import { borrowFrom, doSharedWork } from "../../sync/shared-work.ts";
import { clientOf, synchronise } from "../../sync/sync.ts";
import type { Request } from "../request.ts";

/** How long past its share of the time an answer is still waited for. */
const GRACE_MS = 5000;
/** A runner pulls a long log in turns, so that a stop hook can have the sync between two. */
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
export async function refreshTeam({ engine, workspace }: Request, project: Project, end: number): Promise<TeamStep> {
  const { storePaths, log } = engine;
  const step: TeamStep = { notes: [] };
  if (!isMember(storePaths)) return step;
  const half = (): number => (Date.now() + end) / 2;
  const deadline = isRunner(storePaths) ? Date.now() + RUNNER_TURN_MS : half();
  try {
    const { synced, standing } = await synchronise(engine, { deadline, giveUpAt: half() + GRACE_MS });
    step.hub = { pushed: synced.pushed, pulled: synced.pulled, jobs: [] };
    step.notes.push(...synced.notes);
    const hub = clientOf(storePaths, end + GRACE_MS);
    // The map is read by agents too, and no curator has seen it.
    if (!standing.requires_review) step.borrow = borrowFrom(hub);
    if (standing.role === "reader" || synced.is_partial || !workspace.hasCode) return step;
    const worksite = { engine, workspace, hub, top: project.top, deadline: half() };
    const { jobs, notes } = await doSharedWork(worksite, project, standing.jobs);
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
