// A client shows its user an error for every hook that the MCP server misses, and has no way to keep one quiet.
// So once a person has seen that, Kedge's own entries become commands.
import { commandHooksNote } from "../capture/sessions/capture-health.ts";
import { ROUTES } from "../capture/sessions/hook-route.ts";
import { Sessions } from "../capture/sessions/sessions.ts";
import type { ClientHooks, Payload } from "../clients/shared/hooks/client-hooks.ts";
import type { HookEvent } from "../model/hook-event.ts";
import type { Database } from "../platform/sqlite/database.ts";
import { readHookRoutes } from "../store/home/index.ts";
import type { HookCall } from "./gate.ts";

/** For the end of a turn or a session. Gives what the user is to be told. */
export async function followServer(
  state: Database,
  call: HookCall,
  hooks: ClientHooks,
  { kind, session, transcript = "" }: HookEvent,
): Promise<string[]> {
  if (kind === "session-end") {
    const why = readHookRoutes(call.home).commands?.[hooks.name];
    if (typeof why === "object" && why.untilEndOf === session)
      (await import("./switch-route.ts")).switchRoute(call, undefined);
    return [];
  }
  const { route } = (call.expectsServer && new Sessions(state).get({ agent: hooks.name, session })) || {};
  // A session that was open during `init` has the new hooks, but the old server or none. The next will have both.
  const why = route === ROUTES.beforeInit ? { untilEndOf: session } : route === ROUTES.unanswered && "unanswered";
  if (!why || hooks.isUnattended?.(call.payload as Payload, call.env) || !hooks.hasShownFailure?.(transcript))
    return [];
  return (await import("./switch-route.ts")).switchRoute(call, why) ? commandHooksNote(hooks.name, why) : [];
}
