// What the next session of a client will be told as it starts.
import { Sessions } from "../capture/sessions/sessions.ts";
import { CLIENT_NAMES, isClientName } from "../clients/names.ts";
import { type Caller, ownerOnly } from "../model/caller.ts";
import { KedgeError } from "../model/errors.ts";
import { randomHex } from "../platform/hash.ts";
import { estimateTokens } from "../recall/inject/budget.ts";
import { renderContext } from "../recall/inject/context.ts";
import { detectClients } from "../setup/clients.ts";
import { withState } from "./capture.ts";
import { dryHook } from "./dry-hook.ts";
import { type Environment, isOn } from "./locate.ts";
import type { Places } from "./places/places.ts";
import { setupContext } from "./project.ts";
import type { Request } from "./request.ts";

export interface Briefing {
  client: string;
  /** Whether Kedge is on here. Where it is off, a session is told nothing. */
  enabled: boolean;
  /** Empty if the session would be told nothing. */
  text: string;
  tokens: number;
  /** The memories in it. */
  ids: string[];
}

/** The client that was last used here, or else one that is installed. */
async function likeliestClient({ engine }: Request, here: Environment): Promise<string> {
  const [latest] = withState(engine, (state) => {
    const lastSeen = (name: string): number => new Sessions(state).lastSeenMs(name) ?? 0;
    return CLIENT_NAMES.filter(lastSeen).sort((a, b) => lastSeen(b) - lastSeen(a));
  });
  return latest ?? detectClients(setupContext(here))[0] ?? CLIENT_NAMES[0];
}

/** The client that was named, or else the caller, or else the likeliest. An agent may ask only about itself. */
export async function clientToBrief(
  places: Places,
  here: Environment,
  caller: Caller,
  named: string | undefined,
): Promise<string> {
  const client = named ?? caller.agent ?? (await places.own.call((request) => likeliestClient(request, here)));
  if (client !== caller.agent) ownerOnly(caller, "read another client's briefing");
  if (!isClientName(client)) {
    const remedy = `Choose from: ${CLIENT_NAMES.join(", ")}.`;
    throw new KedgeError("INVALID_INPUT", `Kedge briefs no client named ${JSON.stringify(client)}.`, remedy);
  }
  return client;
}

export async function nextBriefing(
  places: Places,
  here: Environment,
  caller: Caller,
  named: string | undefined,
): Promise<Briefing> {
  const client = await clientToBrief(places, here, caller, named);
  if (!isOn(here)) return { client, enabled: false, text: "", tokens: 0, ids: [] };
  const event = { kind: "session-start", source: "startup", session: randomHex(8) } as const;
  return dryHook(places, here, { client, event }, (context, { shown }) => {
    const text = renderContext(context);
    return { client, enabled: true, text, tokens: estimateTokens(text), ids: shown.ids() };
  });
}
