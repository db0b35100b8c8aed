import { resolve } from "node:path";
import { docsAnchoredAt } from "../code/anchor-index.ts";
import type { VerdictCache } from "../code/fresh/verdict-cache.ts";
import { pathWithin } from "../code/tree/work-tree.ts";
import { estimateTokens } from "../recall/budget.ts";
import {
  briefing,
  fileOffers,
  type Listener,
  promptOffers,
  searchedPart,
  subagentBriefing,
} from "../recall/context.ts";
import { withCanonOffers } from "../recall/digest/offers.ts";
import { fence } from "../recall/fence.ts";
import { retractions } from "../recall/retractions.ts";
import { realPath } from "../store/site.ts";
import type { HookEvent } from "./host.ts";

const MOST_FILES = 3;

/** The project's top, the agent's folder, and where code is known to have moved. */
export interface Whereabouts {
  top: string;
  cwd: string;
  cache: VerdictCache;
}

function onFiles(listener: Listener, files: string[], { top, cwd, cache }: Whereabouts): string[] {
  const paths = files.slice(0, 20).flatMap((file) => pathWithin(top, realPath(resolve(cwd, file))) || []);
  const lines: string[][] = [];
  for (const path of new Set(paths)) {
    const offers = fileOffers(listener, path, docsAnchoredAt(listener.storage.catalog.db, cache, path, "file"));
    if (offers.length === 0) continue;
    const said = offers.map(({ line }) => line);
    listener.shown.add(
      offers.map(({ entry }) => entry),
      "file",
      { path, tokens: estimateTokens(fence(said)) },
    );
    if (lines.push(said) === MOST_FILES) break;
  }
  return lines.flat();
}

/** Memories that the agent got from Kedge's own tools are in its context too. */
function noteReply({ storage, scope, shown }: Listener, ids: string[]): void {
  if (ids.length === 0) return;
  const condition = "m.status = 'active' AND m.id IN (SELECT value FROM json_each(?))";
  const entries = storage.catalog.memories({ ...scope, acrossAgents: true }, condition, JSON.stringify(ids));
  shown.add(
    entries.filter((entry) => !shown.has(entry)),
    "reply",
  );
}

function choose(listener: Listener, event: HookEvent, where: Whereabouts): string[] {
  const { storage, scope, shown, canon } = listener;
  const stale = retractions(listener);
  shown.withdraw(stale.map(({ entry }) => entry));
  const news = stale.map(({ line }) => line);
  if (event.kind === "tool") {
    noteReply(listener, event.served);
    return [...news, ...onFiles(listener, event.files, where)];
  }
  const text = event.kind === "prompt" ? searchedPart(event.text) : undefined;
  const opening = event.kind === "session-start" ? briefing : subagentBriefing;
  const offers =
    text === undefined
      ? opening(listener).filter(({ entry }) => !shown.has(entry))
      : withCanonOffers(storage, scope, canon, text, promptOffers(listener, text), shown.has);
  shown.add(
    offers.map(({ entry }) => entry),
    event.kind,
  );
  return [...news, ...offers.map(({ line }) => line)];
}

/** The context that an event calls for; empty when there is nothing worth saying. */
export async function respond(listener: Listener, event: HookEvent, where: Whereabouts): Promise<string> {
  if (event.kind === "compaction" || (event.kind === "session-start" && event.source !== "resume"))
    listener.shown.clear();
  if (!["session-start", "subagent-start", "prompt", "tool"].includes(event.kind)) return "";
  const lines = await listener.storage.read(() => choose(listener, event, where));
  return lines.length > 0 ? fence(lines) : "";
}
