// Decides whether this machine should do the team's shared jobs now, and for which commit, then claims and runs them.

import { git, isAncestor } from "../code/git/git.ts";
import { remoteIdentity } from "../code/git/remote.ts";
import { fetchHead, isWholeClone, upstreamOf } from "../code/map/fetch.ts";
import { tipsOf } from "../code/map/head.ts";
import { DAY_MS } from "../model/dates.ts";
import { KedgeError } from "../model/errors.ts";
import { type HubJob, JOBS, type JobState } from "../model/hub/messages.ts";
import { isPlainHttpOffLoopback } from "../model/hub/plain-http.ts";
import { LIMITS } from "../model/limits.ts";
import { readIfPresent, replaceFile } from "../platform/durable.ts";
import type { Borrow } from "../recall/repo-index/build-index.ts";
import { markOf } from "../recall/repo-index/stamp.ts";
import { type Project, statePath } from "../store/home/index.ts";
import { isRunner, readMembership } from "../store/sharing/index.ts";
import type { HubClient } from "./client.ts";
import { DO_JOB, type JobContext } from "./jobs.ts";

const FETCH_MS = 20_000;
const ABANDONED_MS = 2 * DAY_MS;

/**
 * `did`: this machine did the job. `done`: none is needed. `left`: another machine has it, or it must be tried again.
 */
type Outcome = "did" | "done" | "left";

interface Worked {
  /** The jobs whose results the hub took from this machine. */
  jobs: HubJob[];
  notes: string[];
}

async function tryJob(
  context: JobContext,
  job: HubJob,
  { sha, remote }: Pick<JobState, "sha" | "remote">,
  last?: JobState,
): Promise<Outcome> {
  const { hub, top, deadline } = context;
  const prev_sha = last?.sha ?? null;
  const is_descendant = prev_sha !== null && isAncestor(top, prev_sha, sha);
  // Only the remote that gave the last head can say that it was forced away. A fork or a mirror may just be behind.
  const mayTurnBack = !last || (remote && remote === last.remote) || last.age_ms > ABANDONED_MS;
  if (!is_descendant && !mayTurnBack) return "done";
  if (Date.now() >= deadline) return "left";
  const grant = await hub.call("claim", { job, sha, prev_sha });
  if (grant.outcome !== "granted") return grant.outcome === "done" ? "done" : "left";
  const report = await DO_JOB[job](context, { claim: grant.claim, sha, prev_sha, is_descendant, remote }, grant.work);
  return report && (await hub.call("report", report)).applied ? "did" : "left";
}

/**
 * `states` must have been read before the fetch. Then what is fetched is no older than what the hub had, and a commit
 * that does not descend from the hub's is, on the same remote, a force-push and not a machine that is behind.
 */
export async function doSharedWork(context: JobContext, project: Project, states: JobState[]): Promise<Worked> {
  const { engine, top, deadline } = context;
  const { settings } = engine;
  const worked: Worked = { jobs: [], notes: [] };
  const seenFile = statePath(engine.storePaths, "shared-work.mark");
  const mark = markOf(project, settings);
  const tip = tipsOf(project, settings.integration_branch).at(-1);
  const stateOf = (job: HubJob): JobState | undefined => states.find((state) => state.job === job);
  const isRecent = JOBS.every((job) => (stateOf(job)?.age_ms ?? DAY_MS) < DAY_MS);
  if (!project.git || (isRecent && readIfPresent(seenFile)?.toString() === mark)) return worked;
  if (isRecent && states.every(({ sha }) => sha === tip?.commit)) {
    replaceFile(seenFile, mark);
    return worked;
  }

  if (!isWholeClone(top)) return worked;
  const upstream = upstreamOf(project, settings.integration_branch);
  // Git would send the owner's credentials to that address.
  const address = upstream && git(top, ["ls-remote", "--get-url", "--", upstream.remote]);
  if (address && isPlainHttpOffLoopback(address.trim()) && !readMembership(engine.storePaths)?.allow_http)
    return { jobs: [], notes: [`${upstream.remote} is plain HTTP, so the team's work is left to others.`] };
  const remote = upstream && remoteIdentity(project.git.commonDir, upstream.remote);
  const fetching = { deadline: Math.min(deadline, Date.now() + FETCH_MS), detached: !isRunner(engine.storePaths) };
  const sha = upstream ? await fetchHead(top, upstream, fetching) : tip?.commit;
  if (!sha) {
    const note = `The integration branch could not be fetched from ${upstream?.remote}, so the team's work is left to others.`;
    return { jobs: [], notes: upstream ? [note] : [] };
  }
  const outcomes: Outcome[] = [];
  for (const job of JOBS) {
    outcomes.push(await tryJob(context, job, { sha, remote }, stateOf(job)));
    if (outcomes.at(-1) === "did") worked.jobs.push(job);
  }
  if (!outcomes.includes("left")) replaceFile(seenFile, mark);
  return worked;
}

/** Fetches code map entries that another member has built. The rest are built here, so a failure costs only time. */
export function borrowFrom(hub: HubClient): Borrow {
  return async (wanted) => {
    const lines = new Map<string, string[]>();
    for (let from = 0; from < wanted.length; from += LIMITS.hubBatch) {
      const fingerprints = wanted.slice(from, from + LIMITS.hubBatch);
      const answer = await hub.call("units", { fingerprints }).catch((error) => {
        if (!(error instanceof KedgeError)) throw error;
      });
      if (!answer) break;
      for (const unit of answer.units) lines.set(unit.fingerprint, unit.lines);
    }
    return lines;
  };
}
