import { resolve } from "node:path";
import { docsAnchoredAt } from "../../code/anchor-index.ts";
import type { VerdictCache } from "../../code/fresh/verdict-cache.ts";
import { pathWithin } from "../../code/tree/work-tree.ts";
import type { HookEvent, ToolUse } from "../../model/hook-event.ts";
import { plural } from "../../model/text.ts";
import { realPath } from "../../store/site.ts";
import { estimateTokens } from "../budget.ts";
import { withCanonOffers } from "../digest/offers.ts";
import { hidesStatus } from "../error-signature.ts";
import { fence } from "../fence.ts";
import { retractions } from "../retractions.ts";
import type { Showable } from "../shown.ts";
import { briefing, subagentBriefing } from "./briefing.ts";
import { commandLines } from "./commands.ts";
import { fixOffers } from "./fixes.ts";
import { fileOffers, promptOffers, searchedPart } from "./offers.ts";
import type { Listener } from "./pack.ts";

const MOST_FILES = 3;

/** The project's top, the agent's folder, and where code is known to have moved. */
export interface Whereabouts {
  top: string;
  cwd: string;
  cache: VerdictCache;
  /** Each agent's latest episode on this branch and work tree. */
  latestEpisodes(): string[];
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

function offer({ shown }: Listener, offers: { entry: Showable; line: string }[], occasion: string): string[] {
  shown.add(
    offers.map(({ entry }) => entry),
    occasion,
  );
  return offers.map(({ line }) => line);
}

function onTool(listener: Listener, { served, files, command }: ToolUse, where: Whereabouts): string[] {
  noteReply(listener, served);
  // Some clients do not say whether a command failed. Its output then decides.
  const mayHaveFailed = command && (command.failed !== false || hidesStatus(command.text));
  const fixes = mayHaveFailed ? fixOffers(listener, command.output) : [];
  return [...offer(listener, fixes, "error"), ...onFiles(listener, files, where)];
}

/** Our own words, so they stand outside the fence. */
function inboxNotice({ storage }: Listener): string {
  const sql = "SELECT count(*) AS count FROM memories WHERE status = 'candidate'";
  const { count = 0 } = storage.catalog.db.get<{ count: number }>(sql) ?? {};
  return count > 0
    ? `Kedge: ${plural(count, "candidate waits", "candidates wait")} for the user's review in \`kedge inbox\`.`
    : "";
}

function choose(listener: Listener, event: HookEvent, where: Whereabouts, notice: string): string[] {
  const { storage, scope, shown, canon } = listener;
  if (event.kind === "tool") return onTool(listener, event, where);
  if (event.kind === "prompt") {
    const text = searchedPart(event.text);
    return offer(
      listener,
      withCanonOffers(storage, scope, canon, text, promptOffers(listener, text), shown),
      event.kind,
    );
  }
  // A session that goes on knows where it left off.
  const episodes = event.kind === "session-start" && event.source === "startup" ? where.latestEpisodes() : [];
  const opening = event.kind === "session-start" ? briefing(listener, episodes, notice) : subagentBriefing(listener);
  const unseen = opening.filter(({ entry }) => !shown.has(entry));
  const commands = event.kind === "session-start" && event.source !== "resume" ? commandLines(listener) : [];
  return [...offer(listener, unseen, event.kind), ...commands];
}

/** The context that an event calls for; empty when there is nothing worth saying. */
export async function respond(listener: Listener, event: HookEvent, where: Whereabouts): Promise<string> {
  const isNewContext = event.kind === "compaction" || (event.kind === "session-start" && event.source !== "resume");
  if (isNewContext) listener.shown.clear();
  if (!["session-start", "subagent-start", "prompt", "tool"].includes(event.kind)) return "";
  return listener.storage.read(() => {
    const stale = retractions(listener);
    listener.shown.withdraw(stale.map(({ entry }) => entry));
    const notice = isNewContext ? inboxNotice(listener) : "";
    const lines = [...stale.map(({ line }) => line), ...choose(listener, event, where, notice)];
    return [lines.length > 0 && fence(lines), notice].filter(Boolean).join("\n");
  });
}
