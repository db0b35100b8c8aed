// The end of a throwaway store. Nothing that goes wrong with memory may fail the task, so each step only says so.

import { toKedgeError } from "../model/errors.ts";
import { plural } from "../model/text.ts";
import { isMember } from "../store/membership.ts";
import type { Storage } from "../store/storage.ts";
import { keepLeftovers } from "../sync/leftovers.ts";
import { finishCapture } from "./capture.ts";
import type { Throwaway } from "./throwaway.ts";
import { withStorage } from "./with-storage.ts";

const LAST_CAPTURE_MS = 3000;
const SHOWN_FAILURES = 5;

export type Warn = (text: string) => void;

export async function attempt<Result>(
  warn: Warn,
  outcome: string,
  step: () => Promise<Result>,
): Promise<Result | undefined> {
  try {
    return await step();
  } catch (error) {
    const { message, remedy } = toKedgeError(error);
    warn(`${outcome} ${message} ${remedy}`.trim());
    return undefined;
  }
}

export async function captureRest({ site }: Throwaway, warn: Warn): Promise<void> {
  if (!isMember(site)) return;
  const deadline = Date.now() + LAST_CAPTURE_MS;
  await attempt(warn, "The last turns were not captured.", () =>
    withStorage(site, (storage) => finishCapture(storage, deadline)),
  );
}

export async function clearAway({ site, leftovers, remove }: Throwaway, warn: Warn): Promise<void> {
  const salvage = async (storage: Storage): Promise<void> => {
    // The log goes with the store, and nobody will run `kedge status`.
    const failures = storage.log.entries().flatMap(({ level, message }) => (level === "error" ? message : []));
    for (const failure of [...new Set(failures)].slice(-SHOWN_FAILURES)) warn(failure);
    const lost = await keepLeftovers(storage, leftovers);
    if (lost > 0) warn(`${plural(lost, "edit")} of the team's memories could not be sent, and cannot be kept here.`);
  };
  if (isMember(site)) await attempt(warn, "What was not sent could not be kept.", () => withStorage(site, salvage));
  await attempt(warn, `${site.root} could not be removed.`, async () => remove());
}
