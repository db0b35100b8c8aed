import { toKedgeError } from "../../model/errors.ts";
import type { StoreEngine } from "../../store/index.ts";
import { refuseUnencrypted } from "../../sync/client.ts";
import { forgeCommandOf, readCitations } from "../../sync/pull-request.ts";
import { clientOf, membershipOf, type Synced, synchronise } from "../../sync/sync.ts";
import { finishCapture } from "../capture.ts";
import type { Environment } from "../locate.ts";

export interface Flushed extends Synced {
  /** How many of the team's memories the pull request cites; null if none was read. */
  cited: number | null;
}

/** The share of the time in which new pages and batches may be begun. */
const START_WORK_SHARE = 0.6;

/** Captures, syncs and reports a pull request's citations. The citations are reported even if the sync fails. */
export async function sendRunnerWork(
  engine: StoreEngine,
  { env, project }: Environment,
  until: number,
  pr?: string,
): Promise<Flushed> {
  const { storePaths, settings, log } = engine;
  const { allow_http } = membershipOf(storePaths);
  const deadline = Date.now() + (until - Date.now()) * START_WORK_SHARE;
  const command = forgeCommandOf(settings, env);
  // Saves what the stop hook had to leave because the store was busy.
  const capturing = finishCapture(engine, (Date.now() + deadline) / 2).catch(() => {});
  const syncing = capturing.then(() => synchronise(engine, { deadline, giveUpAt: until }));
  const citing = (async (): Promise<number | null> => {
    if (!pr || !command) return null;
    // The forge command would send its token to that address.
    refuseUnencrypted({ url: pr, allow_http });
    const citations = await readCitations(command, pr, { cwd: project.top, env, deadline: until });
    // The hub counts only the ids that it knows, and some may be on their way.
    await syncing.catch(() => {});
    return (await clientOf(storePaths, until).call("cite", citations)).counted;
  })().catch((error) => {
    const failure = toKedgeError(error);
    log.error(`A pull request's citations were not reported. ${failure.message} ${failure.remedy}`);
    throw failure;
  });
  await Promise.allSettled([syncing, citing]);
  return { ...(await syncing).synced, cited: await citing };
}
