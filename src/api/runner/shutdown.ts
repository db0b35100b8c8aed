// Winds down a runner's temporary store. A failure of memory must not fail the task, so each step only warns.

import { withEngine } from "../../doctor/with-engine.ts";
import { toKedgeError } from "../../model/errors.ts";
import { plural } from "../../model/text.ts";
import type { StoreEngine } from "../../store/index.ts";
import { isMember } from "../../store/sharing/index.ts";
import { keepUnsent } from "../../sync/unsent.ts";
import { finishCapture } from "../capture.ts";
import type { TemporaryStore } from "./temporary-store.ts";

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

export async function captureLastTurns({ storePaths }: TemporaryStore, warn: Warn): Promise<void> {
  if (!isMember(storePaths)) return;
  const deadline = Date.now() + LAST_CAPTURE_MS;
  await attempt(warn, "The last turns were not captured.", () =>
    withEngine(storePaths, (engine) => finishCapture(engine, deadline)),
  );
}

export async function saveUnsentAndRemove(
  { storePaths, unsentFolder, remove }: TemporaryStore,
  warn: Warn,
): Promise<void> {
  const salvage = async (engine: StoreEngine): Promise<void> => {
    // The log goes with the store, and nobody will run `kedge status`.
    const failures = engine.log.entries().flatMap(({ level, message }) => (level === "error" ? message : []));
    for (const failure of [...new Set(failures)].slice(-SHOWN_FAILURES)) warn(failure);
    const lost = await keepUnsent(engine, unsentFolder);
    if (lost > 0) warn(`${plural(lost, "edit")} of the team's memories could not be sent, and cannot be kept here.`);
  };
  if (isMember(storePaths))
    await attempt(warn, "What was not sent could not be kept.", () => withEngine(storePaths, salvage));
  await attempt(warn, `${storePaths.root} could not be removed.`, async () => remove());
}
