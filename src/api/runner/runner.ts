// Makes a disposable machine (a runner, as in CI) a member of a hub for the length of one `kedge run` command.

import { join } from "node:path";
import { withEngine } from "../../doctor/with-engine.ts";
import { KedgeError, toKedgeError } from "../../model/errors.ts";
import { hubName } from "../../model/hub/messages.ts";
import { LIMITS } from "../../model/limits.ts";
import { isSwitchedOff } from "../../model/switch.ts";
import { KINDS } from "../../model/vocabulary.ts";
import { detectClients, planInstall } from "../../setup/clients.ts";
import { projectSettingsFile, writeSettings } from "../../store/home/index.ts";
import { markAsRunner, opaqueId, PERSONAL_KINDS, writeMembership } from "../../store/sharing/index.ts";
import { type HubAddress, HubClient, hubTokenOf, hubUrlOf, refuseUnencrypted } from "../../sync/client.ts";
import { unsentChanges } from "../../sync/outgoing.ts";
import { membershipOf, synchronise } from "../../sync/sync.ts";
import { withSyncState } from "../../sync/sync-state.ts";
import { hasKeptUnsent, pinFile, readPin, shipUnsent } from "../../sync/unsent.ts";
import { type Environment, environmentOf, type StoreLocation } from "../locate.ts";
import { setupContext } from "../project.ts";
import { attempt, captureLastTurns, saveUnsentAndRemove, type Warn } from "./shutdown.ts";
import { RUN_FAILURE } from "./team-memory.ts";
import { createTemporaryStore, orphans, runnersFolder, type TemporaryStore } from "./temporary-store.ts";

const VARIABLES = ["KEDGE_HUB_URL", "KEDGE_HUB_TOKEN", "KEDGE_PROJECT"] as const;
/** The part of the start-up time that is kept for waiting on the hub's last answers. */
const LAST_ANSWERS_MS = 3000;
/** A position beyond any log, so that asking for it only tests the connection. */
const PAST_THE_END = 2 ** 31 - 1;

interface Runner {
  /** What the command and the background work need to find the store. */
  env: NodeJS.ProcessEnv;
  /** Sends what is left, unless `signal` is aborted, and removes the store. It never rejects. */
  finish(signal: AbortSignal): Promise<void>;
}

interface Run extends TemporaryStore {
  address: HubAddress;
  here: Environment;
  warn: Warn;
}

function addressIn(env: NodeJS.ProcessEnv, allow_http: boolean | undefined): HubAddress | undefined {
  const missing = VARIABLES.filter((name) => !env[name]);
  if (isSwitchedOff(env) || missing.length === VARIABLES.length) return undefined;
  if (missing.length > 0) throw new KedgeError("INVALID_INPUT", `${missing.join(" and ")} must be set too.`, "");
  const { KEDGE_HUB_URL: url = "", KEDGE_HUB_TOKEN: token = "", KEDGE_PROJECT: project = "" } = env;
  if (!hubName.safeParse(project).success)
    throw new KedgeError("INVALID_INPUT", "KEDGE_PROJECT is not a project's name.", "");
  const address = { url: hubUrlOf(url), project, token: hubTokenOf(token), allow_http };
  refuseUnencrypted(address);
  return address;
}

async function enrol({ storePaths, unsentFolder, address: { token, ...address }, here }: Run): Promise<void> {
  const pin = readPin(unsentFolder);
  const public_key = here.env.KEDGE_HUB_KEY || pin.public_key;
  writeMembership(storePaths, { ...address, public_key }, token);
  markAsRunner(storePaths);
  // What a runner does not share is lost.
  const kinds = KINDS.filter((kind) => !PERSONAL_KINDS.includes(kind));
  writeSettings(projectSettingsFile(storePaths), { share_kinds: kinds, share_captured: true });
  const floor = public_key === pin.public_key ? pin.floor : undefined;
  await withEngine(storePaths, (engine) => withSyncState(engine, (syncState) => syncState.startOver(floor)));
}

function connectClients(here: Environment, command: string): void {
  const context = setupContext(here);
  planInstall(detectClients(context, command), context).apply();
}

/** Rewords a sync's error, since the usual remedies make no sense on a machine that is about to be discarded. */
function forRunner({ unsentFolder, here }: Run, error: unknown): unknown {
  if (!(error instanceof KedgeError && /^HUB_(UNREACHABLE|REWRITTEN|ROLLED_BACK)$/.test(error.code))) return error;
  const remedy = `${here.env.KEDGE_HUB_KEY ? "Check KEDGE_HUB_KEY, or ask" : "Ask"} whoever runs the hub. To trust it afresh, delete ${pinFile(unsentFolder)}.`;
  return new KedgeError(error.code, error.message, error.code === "HUB_UNREACHABLE" ? "" : remedy);
}

/** Syncs, then sends what earlier runs left if the hub has passed its checks. A silent hub costs only `contactMs`. */
async function exchange(
  run: Run,
  signal: AbortSignal,
  { contactMs, pullMs }: { contactMs: number; pullMs: number },
): Promise<void> {
  const { storePaths, unsentFolder, address, warn } = run;
  try {
    await new HubClient(address, Date.now() + contactMs, signal).call("log", { after: PAST_THE_END });
    const limits = { deadline: Date.now() + pullMs, giveUpAt: Date.now() + LIMITS.runnerStartMs, signal };
    const { synced, memberInfo } = await withEngine(storePaths, (engine) => synchronise(engine, limits));
    const hub = new HubClient(address, Date.now() + LIMITS.stopFlushMs, signal);
    const project = { publicKey: membershipOf(storePaths).public_key, mayWrite: memberInfo.role !== "reader" };
    for (const note of [...synced.notes, ...(await shipUnsent(hub, unsentFolder, project))]) warn(note);
  } catch (error) {
    if (!signal.aborted) throw forRunner(run, error);
  }
}

async function finish(run: Run, signal: AbortSignal): Promise<void> {
  const { storePaths, unsentFolder, warn } = run;
  await captureLastTurns(run, warn);
  await attempt(warn, "The last sync failed.", async () => {
    // This sync is the last, so it is worth a longer wait if there is anything to lose.
    const hasNews = (await withEngine(storePaths, unsentChanges)).length > 0;
    await exchange(run, signal, { contactMs: hasNews ? LIMITS.stopFlushMs : LIMITS.runnerContactMs, pullMs: 0 });
  });
  await saveUnsentAndRemove(run, warn);
  if (hasKeptUnsent(unsentFolder)) warn(`What this machine learnt waits in ${unsentFolder} for its next run.`);
}

interface RunnerOptions {
  command: string;
  allowHttp?: boolean | undefined;
  signal: AbortSignal;
  warn: Warn;
}

async function start(location: StoreLocation, address: HubAddress, options: RunnerOptions): Promise<Runner> {
  const { command, signal, warn } = options;
  for await (const orphan of orphans(environmentOf(location).home)) {
    await captureLastTurns(orphan, warn);
    await saveUnsentAndRemove(orphan, warn);
  }
  // Read again after the clean-up, as a killed run may have left its pointer in this project.
  const here = environmentOf(location);
  const unsentFolder = join(runnersFolder(here.home), opaqueId(address.url, address.project));
  const run = { ...(await createTemporaryStore(here, unsentFolder)), address, here, warn };
  await enrol(run).catch((error) => {
    run.remove();
    throw error;
  });
  await attempt(warn, "The agent clients were not connected.", async () => connectClients(here, command));
  const times = { contactMs: LIMITS.runnerContactMs, pullMs: LIMITS.runnerStartMs - LAST_ANSWERS_MS };
  await attempt(warn, "The command starts without the team's memories.", () => exchange(run, signal, times));
  return {
    env: { KEDGE_HOME: here.home, KEDGE_STORE: run.storePaths.root, KEDGE_RUNNER: "1", [RUN_FAILURE]: undefined },
    finish: (ending: AbortSignal) => finish(run, ending),
  };
}

/** Undefined with KEDGE=off, or with no hub named. It never rejects. */
export async function startRunner(location: StoreLocation, options: RunnerOptions): Promise<Runner | undefined> {
  try {
    const address = addressIn(location.env ?? process.env, options.allowHttp);
    return address && (await start(location, address, options));
  } catch (error) {
    const { message, remedy } = toKedgeError(error);
    options.warn(`The command runs without memory. ${message} ${remedy}`.trim());
    return { env: { [RUN_FAILURE]: message }, finish: async () => {} };
  }
}
