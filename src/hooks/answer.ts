// What a hook prints: context for the model, and a message for the user when there is news for them.

import type { ClientHooks, Payload } from "../clients/shared/hooks/client-hooks.ts";
import { type Context, joinContexts, renderContext } from "../recall/inject/context.ts";
import { defuse } from "../recall/inject/fence.ts";
import { noteAnswer } from "../recall/usage/answers.ts";
import type { StoreEngine } from "../store/index.ts";
import type { HookCall } from "./gate.ts";

export function answer(engine: StoreEngine, call: HookCall, hooks: ClientHooks, said: Context): string {
  const payload = call.payload as Payload;
  const news = said.messages ?? [];
  const message = news.join("\n");
  // Where the client shows no message, only the agent can tell the user.
  const relayed = hooks.renderWarning ? [] : news.map((line) => `Kedge: tell the user: ${defuse(line)}`);
  const context = renderContext(joinContexts(said, { notes: relayed }));
  noteAnswer(engine, call.event, context);
  return (message && hooks.renderWarning?.(message, context, payload)) || (context && hooks.render(context, payload));
}
