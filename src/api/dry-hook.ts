// Answers an event as a client's hook would, on a copy of the sessions' state, so that nothing counts as told.
import { branchOf } from "../capture/sessions/track.ts";
import { CLIENT_HOOKS } from "../clients/hooks.ts";
import { partFor } from "../clients/names.ts";
import type { HookEvent } from "../model/hook-event.ts";
import type { Context } from "../recall/inject/context.ts";
import { respond } from "../recall/inject/respond.ts";
import { type Target, targetOf } from "../recall/inject/target.ts";
import type { WithPersonal } from "../recall/rules/rule-store.ts";
import type { PromptMeaning } from "../recall/semantic/prompt-meaning.ts";
import { copyOfState } from "../store/index.ts";
import type { Environment } from "./locate.ts";
import type { Places } from "./places/places.ts";

/** `inspect` sees the answer while the copy is still open. */
export async function dryHook<Result>(
  places: Places,
  { project, code }: Environment,
  { client, event, meaning }: { client: string; event: HookEvent; meaning?: PromptMeaning | undefined },
  inspect: (context: Context, target: Target) => Result | Promise<Result>,
): Promise<Result> {
  const personalEngine = await places.besideOwn(({ engine }) => engine);
  const personal: WithPersonal = (work) =>
    personalEngine && work({ engine: personalEngine, scope: { reader: client, isolated: false }, isPersonal: true });
  return places.own.call(async ({ engine, workspace: { cache } }) => {
    const state = copyOfState(engine.storePaths);
    try {
      const cwd = code?.cwd ?? project.top;
      const contextBytes = partFor(CLIENT_HOOKS, client)?.contextBytes;
      const reader = { client, project, cwd, contextBytes, hasUser: false, isDry: true };
      const target = targetOf({ engine, state, cache, personal }, reader, event);
      const where = { project, cwd, tree: target.tree, cache, branch: () => branchOf(engine, project) };
      return await inspect(await respond({ ...target, meaning }, event, where), target);
    } finally {
      state.close();
    }
  });
}
