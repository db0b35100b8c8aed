import { KedgeError, toKedgeError } from "../../model/errors.ts";
import type { StoreEngine } from "../../store/index.ts";
import { isRunner, readSyncNote } from "../../store/sharing/index.ts";
import { synchronise } from "../../sync/sync.ts";

/** Set for a command that `kedge run` could give no store. Its value says why. */
export const RUN_FAILURE = "KEDGE_RUN_FAILURE";

function notLoaded(reason: string, cause?: KedgeError): KedgeError {
  const message = `The team's memories could not be loaded. ${reason}`;
  const remedy =
    cause?.code === "TOKEN_REFUSED"
      ? cause.remedy
      : "Check the hub and the variables of `kedge run`, then run it again.";
  return new KedgeError(cause?.code ?? "HUB_FAILED", message, remedy, { cause });
}

export function refuseIfRunFailed(env: NodeJS.ProcessEnv): void {
  const failure = env[RUN_FAILURE];
  if (failure) throw notLoaded(failure);
}

/** A runner's store begins empty, so a check of it means nothing until the hub's log has been read to its end. */
export async function loadTeamMemory(engine: StoreEngine, env: NodeJS.ProcessEnv): Promise<void> {
  refuseIfRunFailed(env);
  if (!isRunner(engine.storePaths) || readSyncNote(engine.storePaths)?.is_loaded) return;
  await synchronise(engine).catch((error) => {
    const cause = toKedgeError(error);
    throw notLoaded(cause.message, cause);
  });
}
