import { briefing, promptOffers, searchedPart, subagentBriefing } from "../recall/context.ts";
import type { ClientCanon } from "../recall/digest/client-canon.ts";
import { withCanonOffers } from "../recall/digest/offers.ts";
import { fence } from "../recall/fence.ts";
import { Shown } from "../recall/shown.ts";
import type { Database } from "../store/sqlite.ts";
import type { Storage } from "../store/storage.ts";
import type { HookEvent } from "./host.ts";

/** The context that an event calls for; empty when there is nothing worth saying. */
export async function respond(
  storage: Storage,
  state: Database,
  agent: string,
  event: HookEvent,
  canon: ClientCanon,
): Promise<string> {
  const shown = new Shown(state, { agent, session: event.session, subagent: event.subagent });
  if (event.kind === "compaction" || (event.kind === "session-start" && event.source !== "resume")) shown.clear();
  if (event.kind === "compaction") return "";

  const offers = await storage.read(() => {
    const scope = { reader: agent, isolated: storage.settings.isolate_agents };
    if (event.kind === "prompt") {
      const text = searchedPart(event.text);
      const memories = promptOffers(storage, scope, canon, text, shown.has);
      return withCanonOffers(storage, scope, canon, text, memories, shown.has);
    }
    const opening = (event.kind === "session-start" ? briefing : subagentBriefing)(storage, scope, canon);
    return opening.filter(({ entry }) => !shown.has(entry));
  });
  shown.add(
    offers.map(({ entry }) => entry),
    event.kind,
  );
  return offers.length > 0 ? fence(offers.map(({ line }) => line)) : "";
}
