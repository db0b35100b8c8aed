// A client shows its user an error for every hook that the MCP server misses, and has no way to keep one quiet.
// So once a person has seen that, Kedge's own entries become commands.
import { commandHooksNote } from "../capture/sessions/capture-health.ts";
import { ROUTES } from "../capture/sessions/hook-route.ts";
import { Sessions } from "../capture/sessions/sessions.ts";
import { PROFILES } from "../clients/profiles.ts";
import type { ClientHooks, Payload } from "../clients/shared/hooks/client-hooks.ts";
import type { HookEvent } from "../model/hook-event.ts";
import { isAlive } from "../platform/os/is-alive.ts";
import type { Database } from "../platform/sqlite/database.ts";
import { readHookRoutes } from "../store/home/index.ts";
import type { HookCall } from "./gate.ts";

/** For the end of a turn. Gives what the user is to be told. */
export async function followServer(
  state: Database,
  call: HookCall,
  hooks: ClientHooks,
  { session, transcript = "" }: HookEvent,
): Promise<string[]> {
  const { client, home, env } = call;
  const now = readHookRoutes(home).commands?.[client];
  if (typeof now === "object" && !isAlive(now.untilExitOf))
    (await import("./switch-route.ts")).switchRoute(call, undefined);
  const { route } = (call.expectsServer && new Sessions(state).get({ agent: client, session })) || {};
  if (route !== ROUTES.beforeInit && route !== ROUTES.unanswered) return [];
  if (hooks.isUnattended?.(call.payload as Payload, env) || !hooks.hasShownFailure?.(transcript)) return [];
  // A client that was open during `init` has the new hooks, but the old server or none. The next will have both.
  const pid = Number(env[PROFILES[hooks.name].hook?.pidVariable ?? ""]);
  const why = route === ROUTES.beforeInit && pid > 0 ? { untilExitOf: pid } : "unanswered";
  return (await import("./switch-route.ts")).switchRoute(call, why) ? commandHooksNote(client, why) : [];
}
