// What a hook prints: context for the model, and a message for the user when there is news for them.

import type { ClientHooks, Payload } from "../clients/shared/hooks/client-hooks.ts";
import type { HookEvent } from "../model/hook-event.ts";
import { type Context, joinContexts, renderContext } from "../recall/inject/context.ts";
import { defuse } from "../recall/inject/fence.ts";
import type { HookCall } from "./gate.ts";

export const STAND_IN_WARNING =
  "Kedge or its Node has moved. Its briefing and capture still work, but its MCP server does not until you run `kedge init`.";

/** A warning is given only as a session starts. */
export function answer(call: HookCall, hooks: ClientHooks, event: HookEvent, said: Context, warning?: string): string {
  const payload = call.payload as Payload;
  const news = said.messages ?? [];
  const message = [...(warning && event.kind === "session-start" ? [warning] : []), ...news].join("\n");
  // Where the client shows no message, only the agent can tell the user.
  const relayed = hooks.renderWarning ? [] : news.map((line) => `Kedge: tell the user: ${defuse(line)}`);
  const context = renderContext(joinContexts(said, { notes: relayed }));
  return (message && hooks.renderWarning?.(message, context, payload)) || (context && hooks.render(context, payload));
}
