import { resolve } from "node:path";
import { docsAnchoredAt } from "../../code/anchor-index.ts";
import type { VerdictCache } from "../../code/fresh/verdict-cache.ts";
import { pathWithin } from "../../code/tree/work-tree.ts";
import type { HookEvent, ToolUse } from "../../model/hook-event.ts";
import { plural } from "../../model/text.ts";
import type { Project } from "../../store/project.ts";
import { realPath } from "../../store/site.ts";
import { estimateTokens } from "../budget.ts";
import { withCanonOffers } from "../digest/offers.ts";
import { hidesStatus } from "../error-signature.ts";
import { fence } from "../fence.ts";
import { retractions } from "../retractions.ts";
import { takeNotices } from "../rules/notices.ts";
import { tellingTerms } from "../telling-terms.ts";
import { briefing, subagentBriefing } from "./briefing.ts";
import { bytesOf, type Context, joinContexts } from "./context.ts";
import { fixOffers } from "./fixes.ts";
import { leftOffOffers } from "./left-off.ts";
import { fileOffers, promptOffers, searchedPart } from "./offers.ts";
import { type Listener, show } from "./pack.ts";
import { briefRules } from "./rules.ts";
import { type SaveRequest, saveRequest } from "./save-request.ts";

const MOST_FILES = 3;

/** The project, the agent's folder and branch, and where code is known to have moved. */
export interface Whereabouts {
  project: Project;
  cwd: string;
  cache: VerdictCache;
  branch(): string | undefined;
}

function onFiles(listener: Listener, files: string[], { cwd, cache }: Whereabouts): Context[] {
  const paths = files.slice(0, 20).flatMap((file) => pathWithin(listener.top, realPath(resolve(cwd, file))) || []);
  const said: Context[] = [];
  for (const path of new Set(paths)) {
    const offers = fileOffers(listener, path, docsAnchoredAt(listener.storage.catalog.db, cache, path, "file"));
    if (offers.length === 0) continue;
    const tokens = estimateTokens(fence(offers.map(({ line }) => line)));
    if (said.push(show(listener, offers, "file", { path, tokens })) === MOST_FILES) break;
  }
  return said;
}

/** Memories that the agent got from Kedge's own tools are in its context too. */
function noteReply({ storage, scope, shown }: Listener, ids: string[]): void {
  if (ids.length === 0) return;
  const condition = "m.status = 'active' AND m.id IN (SELECT value FROM json_each(?))";
  const entries = storage.catalog.memories({ ...scope, acrossAgents: true }, condition, JSON.stringify(ids));
  shown.add(
    entries.flatMap((entry) => (shown.has(entry) ? [] : { entry })),
    "reply",
  );
}

function onTool(listener: Listener, { served, files, command }: ToolUse, where: Whereabouts): Context {
  noteReply(listener, served);
  // Some clients do not say whether a command failed. Its output then decides.
  const mayHaveFailed = command && (command.failed !== false || hidesStatus(command.text));
  const fixes = mayHaveFailed ? fixOffers(listener, command.output) : [];
  return joinContexts(show(listener, fixes, "error"), ...onFiles(listener, files, where));
}

function inboxNotice({ storage }: Listener): string[] {
  const sql = "SELECT count(*) AS count FROM memories WHERE status = 'candidate'";
  const { count = 0 } = storage.catalog.db.get<{ count: number }>(sql) ?? {};
  return count > 0
    ? [`Kedge: ${plural(count, "candidate waits", "candidates wait")} for the user's review in \`kedge inbox\`.`]
    : [];
}

function onPrompt(listener: Listener, text: string): Context {
  const { storage, scope, shown, canon } = listener;
  // Some clients start no session after a compaction.
  const again = shown.hasLostBriefing() ? briefRules({ ...listener, occasion: "session-start" }).context : {};
  if (bytesOf(again) > listener.capBytes / 2) return again;
  const offers =
    tellingTerms(text).length === 0
      ? []
      : withCanonOffers(storage, scope, canon, text, promptOffers(listener, text), shown);
  return joinContexts(again, show(listener, offers));
}

function choose(listener: Listener, event: HookEvent, where: Whereabouts): Context {
  if (event.kind === "tool") return onTool(listener, event, where);
  if (event.kind === "prompt") return onPrompt(listener, searchedPart(event.text, event.source));
  if (event.kind !== "session-start") return subagentBriefing(listener);
  // A session that goes on knows where it left off.
  const leftOff = event.source === "startup" ? leftOffOffers(listener, where.project, where.branch()) : [];
  if (event.source === "resume") return briefing(listener, leftOff, false);
  return joinContexts(briefing(listener, leftOff, true), { notes: inboxNotice(listener) });
}

/** What an event calls for. `request` is given where the user may just have stated a rule. */
export async function respond(
  listener: Listener,
  event: HookEvent,
  where: Whereabouts,
  request?: SaveRequest,
): Promise<Context> {
  const isNewContext = event.kind === "compaction" || (event.kind === "session-start" && event.source !== "resume");
  if (isNewContext) listener.shown.clear();
  if (!["session-start", "subagent-start", "prompt", "tool"].includes(event.kind)) return {};
  const { storage, state, shown, hasUser } = listener;
  return storage.read(() => {
    const stale = retractions(listener);
    shown.withdraw(stale.map(({ entry }) => entry));
    const asked = request ? saveRequest(listener, request) : {};
    const told = { data: stale.map(({ line }) => line), messages: hasUser ? takeNotices(storage, state) : [] };
    const capBytes = listener.capBytes - bytesOf(joinContexts(told, asked));
    return joinContexts(told, choose({ ...listener, capBytes }, event, where), asked);
  });
}
