// A throwaway machine's membership of a hub, for the length of one command.
import { join } from "node:path";
import { KedgeError, toKedgeError } from "../model/errors.ts";
import { hubName } from "../model/hub-schemas.ts";
import { LIMITS } from "../model/limits.ts";
import { plural } from "../model/text.ts";
import { KINDS } from "../model/vocabulary.ts";
import { FOLLOWERS } from "../recall/followers.ts";
import { detectClients, planInstall } from "../setup/clients.ts";
import { isMember, markAsRunner, writeMembership } from "../store/membership.ts";
import { projectSettingsFile, writeSetting } from "../store/settings.ts";
import { PERSONAL_KINDS } from "../store/sharing.ts";
import type { Site } from "../store/site.ts";
import { shortHash } from "../store/spool.ts";
import { Storage } from "../store/storage.ts";
import { SyncBook } from "../sync/book.ts";
import { type HubAddress, HubClient, hubTokenOf, hubUrlOf } from "../sync/client.ts";
import { hasUnsentLeftovers, keepLeftovers, readPin, shipLeftovers } from "../sync/leftovers.ts";
import type { Standing } from "../sync/session.ts";
import { clientOf, synchronise } from "../sync/sync.ts";
import { finishCapture } from "./capture.ts";
import { type Location, type Surroundings, surroundingsOf } from "./locate.ts";
import { setupContext } from "./project.ts";
import { createThrowaway, orphans, runnersFolder, type Throwaway } from "./throwaway.ts";

const VARIABLES = ["KEDGE_HUB_URL", "KEDGE_HUB_TOKEN", "KEDGE_PROJECT"] as const;
const LAST_CAPTURE_MS = 3000;
/** Of the time for an exchange, what is kept for the last answer. */
const LAST_ANSWER_MS = 3000;

type Warn = (text: string) => void;

export interface Runner {
  /** What the command and the background work need to find the store. */
  env: { KEDGE_HOME: string; KEDGE_STORE: string };
  /** Sends what is left, and removes the store. It never rejects. */
  finish(): Promise<void>;
}

function addressIn(env: NodeJS.ProcessEnv): HubAddress | undefined {
  const missing = VARIABLES.filter((name) => !env[name]);
  if (env.KEDGE === "off" || missing.length === VARIABLES.length) return undefined;
  if (missing.length > 0) throw new KedgeError("INVALID_INPUT", `${missing.join(" and ")} must be set too.`, "");
  const { KEDGE_HUB_URL: url = "", KEDGE_HUB_TOKEN: token = "", KEDGE_PROJECT: project = "" } = env;
  if (!hubName.safeParse(project).success)
    throw new KedgeError("INVALID_INPUT", "KEDGE_PROJECT is not a project's name.", "");
  return { url: hubUrlOf(url), project, token: hubTokenOf(token) };
}

async function withStorage<Result>(site: Site, work: (storage: Storage) => Promise<Result>): Promise<Result> {
  const storage = new Storage(site, { followers: FOLLOWERS });
  return work(storage).finally(() => storage.close());
}

/** Nothing that goes wrong with memory may fail the task, so each step only says so. */
async function attempt<Result>(warn: Warn, outcome: string, step: () => Promise<Result>): Promise<Result | undefined> {
  try {
    return await step();
  } catch (error) {
    const { message, remedy } = toKedgeError(error);
    warn(`${outcome} ${message} ${remedy}`.trim());
    return undefined;
  }
}

async function enrol(
  { site, leftovers }: Throwaway,
  { token, ...address }: HubAddress,
  { env }: Surroundings,
): Promise<void> {
  const pin = readPin(leftovers);
  const public_key = env.KEDGE_HUB_KEY || pin.public_key;
  writeMembership(site, { ...address, public_key }, token);
  markAsRunner(site);
  // What a runner does not share is lost.
  writeSetting(projectSettingsFile(site), "share_captured", true);
  writeSetting(
    projectSettingsFile(site),
    "share_kinds",
    KINDS.filter((kind) => !PERSONAL_KINDS.includes(kind)),
  );
  await withStorage(site, async (storage) => {
    const book = SyncBook.open(storage);
    book.startOver(public_key === pin.public_key ? pin.floor : undefined);
    book.close();
  });
}

function connectClients(here: Surroundings, command: string): void {
  const context = setupContext(here);
  planInstall(detectClients(context, command), context).apply();
}

/** A hub that is silent costs only the short wait for a first answer. */
async function exchange({ site, leftovers }: Throwaway): Promise<Standing> {
  await clientOf(site, Date.now() + LIMITS.runnerContactMs).knock();
  const giveUpAt = Date.now() + LIMITS.runnerStartMs;
  const limits = { deadline: giveUpAt - LAST_ANSWER_MS, giveUpAt };
  const { standing } = await withStorage(site, (storage) => synchronise(storage, limits)).catch((error) => {
    const { code, exitCode, message } = toKedgeError(error);
    if (exitCode !== 4) throw error;
    throw new KedgeError(
      code,
      message,
      `Ask whoever runs the hub. To trust it afresh, delete ${join(leftovers, "pin.json")}.`,
    );
  });
  return standing;
}

async function clearAway(throwaway: Throwaway, warn: Warn): Promise<void> {
  const { site, leftovers } = throwaway;
  await attempt(warn, "What was not sent could not be kept.", async () => {
    if (!isMember(site)) return;
    const lost = await withStorage(site, (storage) => keepLeftovers(storage, leftovers));
    if (lost > 0) warn(`${plural(lost, "edit")} of the team's memories could not be sent, and cannot be kept here.`);
  });
  await attempt(warn, `${site.root} could not be removed.`, async () => throwaway.remove());
}

const captureRest = ({ site }: Throwaway, warn: Warn): Promise<void> =>
  attempt(warn, "The last turns were not captured.", () =>
    withStorage(site, (storage) => finishCapture(storage, Date.now() + LAST_CAPTURE_MS)),
  );

async function finish(throwaway: Throwaway, address: HubAddress, warn: Warn): Promise<void> {
  const { leftovers } = throwaway;
  await captureRest(throwaway, warn);
  const standing = await attempt(warn, "The last sync failed.", () => exchange(throwaway));
  await clearAway(throwaway, warn);
  const hub = new HubClient(address, Date.now() + LIMITS.stopFlushMs);
  if (standing)
    await attempt(warn, "Not all was sent.", () => shipLeftovers(hub, leftovers, standing.role !== "reader"));
  if (hasUnsentLeftovers(leftovers)) warn(`What this machine learnt waits in ${leftovers} for its next run.`);
}

/** Undefined with the switch off, with no hub named, or if this machine cannot have a store. It never rejects. */
export function startRunner(location: Location, command: string, warn: Warn): Promise<Runner | undefined> {
  return attempt(warn, "The command runs without memory.", async () => {
    const address = addressIn(location.env ?? process.env);
    if (!address) return undefined;
    for await (const orphan of orphans(surroundingsOf(location).home)) {
      if (isMember(orphan.site)) await captureRest(orphan, warn);
      await clearAway(orphan, warn);
    }
    // Looked at only now, as an orphan may have left its pointer in this project.
    const here = surroundingsOf(location);
    const throwaway = await createThrowaway(
      here,
      join(runnersFolder(here.home), shortHash(address.url, address.project)),
    );
    await enrol(throwaway, address, here).catch((error) => {
      throwaway.remove();
      throw error;
    });
    await attempt(warn, "The agent clients were not connected.", async () => connectClients(here, command));
    await attempt(warn, "The command starts without the team's memories.", () => exchange(throwaway));
    return {
      env: { KEDGE_HOME: here.home, KEDGE_STORE: throwaway.site.root },
      finish: () => finish(throwaway, address, warn),
    };
  });
}
