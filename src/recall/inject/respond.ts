// Decides what to inject for each kind of hook event.
import { docsAnchoredAt } from "../../code/anchor-index.ts";
import type { VerdictCache } from "../../code/fresh/verdict-cache.ts";
import type { WatchedTree } from "../../code/tree/watched-tree.ts";
import { pathWithin } from "../../code/tree/work-tree.ts";
import type { HookEvent, PromptSource, ToolUse } from "../../model/hook-event.ts";
import { lazy } from "../../model/lazy.ts";
import { plural } from "../../model/text.ts";
import { resolveLocal } from "../../platform/os/paths.ts";
import { type Project, realPath, workTreeOf, workTrees } from "../../store/home/index.ts";
import { forgetSpending, taskIn } from "../decisions/session-task.ts";
import { topicTerms } from "../episodes/topic-terms.ts";
import { pastEffectsOf } from "../guards/match.ts";
import { hidesStatus } from "../index/error-signature.ts";
import { withCanonOffers } from "../repo-index/canon-offers.ts";
import { countWaiting } from "../rules/waiting.ts";
import { briefing, rulesAndPins, subagentBriefing } from "./briefing.ts";
import { estimateTokens } from "./budget.ts";
import { bytesOf, type Context, joinContexts } from "./context.ts";
import { bestOffers, confirmedBy } from "./earlier-offers.ts";
import { fence } from "./fence.ts";
import { fixOffers } from "./fix-offers.ts";
import { leftOffOffers } from "./left-off-offers.ts";
import { newsForUser } from "./news.ts";
import { fileOffers, promptOffers, searchedPart } from "./offers.ts";
import { type InjectionTarget, show } from "./pack.ts";
import { retractions } from "./retractions.ts";
import { type SaveRequest, saveRequest } from "./save-request.ts";
import { scopedRules } from "./scoped-rules.ts";
import { withWords } from "./shared-words.ts";

const MOST_FILES = 3;
const MOST_PATHS = 20;
/** A client reads a file that the prompt names with "@" by itself, and fires no hook for it. */
const ATTACHED = /(?<=^@|\s@)[^\s#]{0,300}[\w\])]/g;

/** The project, the agent's folder and branch, and where code is known to have moved. */
interface HookLocation {
  project: Project;
  cwd: string;
  tree: WatchedTree;
  cache: VerdictCache;
  branch(): string | undefined;
}

const pathsOf = (files: string[], { project, cwd }: HookLocation): string[] =>
  files.slice(0, MOST_PATHS).flatMap((file) => pathWithin(project.top, realPath(resolveLocal(cwd, file))) || []);

/** A rule's paths hold in every work tree of the project. Notes on code are judged against the agent's own. */
function rulePathsOf(files: string[], { project, cwd }: HookLocation): string[] {
  const tops = files.length > 0 ? workTrees(project.top) : [];
  return files.slice(0, MOST_PATHS).flatMap((file) => {
    const real = realPath(resolveLocal(cwd, file));
    return pathWithin(workTreeOf(real, tops) ?? project.top, real) || [];
  });
}

/** The rules come first, and what else is said makes do with the room that they leave. */
function afterScopedRules(target: InjectionTarget, paths: () => string[], others: () => Context): Context {
  const rules = scopedRules(target, lazy(paths));
  return bytesOf(rules) > target.capBytes / 4 ? rules : joinContexts(rules, others());
}

function onFiles(target: InjectionTarget, paths: string[], { cache }: HookLocation): Context[] {
  const said: Context[] = [];
  for (const path of new Set(paths)) {
    const docs = docsAnchoredAt(target.engine.catalog.db, cache, path, "file");
    const task = taskIn(target.session);
    const earlier = task ? bestOffers(target, task, confirmedBy(target, task, path, docs)) : [];
    // These have the task's own budget, and take none of the session's for notes on files.
    const first = show(target, earlier, "file", { path, tokens: 0 });
    const notes = fileOffers(target, path, docs, task);
    if (earlier.length + notes.length === 0) continue;
    const tokens = estimateTokens(fence(notes.map(({ line }) => line)));
    if (said.push(joinContexts(first, show(target, notes, "file", { path, tokens }))) === MOST_FILES) break;
  }
  return said;
}

/** Memories that the agent got from Kedge's own tools are in its context too. */
function noteReply({ engine, scope, shown }: InjectionTarget, ids: string[]): void {
  if (ids.length === 0) return;
  const entries = engine.catalog.memories({ ...scope, acrossAgents: true }, { id: ids, status: "active" });
  shown.add(
    entries.flatMap((entry) => (shown.has(entry) ? [] : { entry })),
    "reply",
  );
}

function onTool(target: InjectionTarget, { served, files, edited, command }: ToolUse, where: HookLocation): Context {
  noteReply(target, served);
  // Some clients do not say whether a command failed. Its output then decides.
  const mayHaveFailed = command && (command.failed !== false || hidesStatus(command.text));
  // Some clients pass nothing on from the hook before a tool, so what was written counts here too.
  const call = { command: command?.text, shell: command?.shell, writes: edited ?? [] };
  const touched = (): string[] => [
    ...rulePathsOf(files, where),
    ...pastEffectsOf(call, resolveLocal(where.cwd, command?.cwd ?? ""), target.top).writes,
  ];
  return afterScopedRules(target, touched, () => {
    const fixes = mayHaveFailed ? withWords(target, command.output, fixOffers(target, command.output)) : [];
    return joinContexts(show(target, fixes, "error"), ...onFiles(target, pathsOf(files, where), where));
  });
}

function inboxNotice(target: InjectionTarget): string[] {
  const count = countWaiting(target);
  return count > 0
    ? [`Kedge: ${plural(count, "candidate waits", "candidates wait")} for the user's review in \`kedge inbox\`.`]
    : [];
}

function onPrompt(
  target: InjectionTarget,
  prompt: string,
  source: PromptSource | undefined,
  where: HookLocation,
): Context {
  const { engine, scope, shown, canon } = target;
  // Some clients start no session after a compaction.
  const again = shown.hasLostBriefing() ? rulesAndPins({ ...target, occasion: "session-start" }).context : {};
  const text = searchedPart(prompt, source);
  if (bytesOf(again) > target.capBytes / 2) return again;
  const matches = (): Context => {
    if (topicTerms(text).length === 0) return {};
    const { notes, earlier } = promptOffers(target, text, source === "plan");
    return show(
      target,
      withWords(target, text, [...withCanonOffers(engine, scope, canon(), text, notes, shown), ...earlier]),
    );
  };
  const attached = (): string[] => rulePathsOf(text.match(ATTACHED) ?? [], where);
  const room = { ...target, capBytes: target.capBytes - bytesOf(again) };
  return joinContexts(again, afterScopedRules(room, attached, matches));
}

function choose(target: InjectionTarget, event: HookEvent, where: HookLocation): Context {
  if (event.kind === "tool") return onTool(target, event, where);
  if (event.kind === "prompt") return onPrompt(target, event.text, event.source, where);
  if (event.kind !== "session-start") return subagentBriefing(target);
  // A session that goes on knows where it left off.
  const leftOff = event.source === "startup" ? leftOffOffers(target, where.project, where.branch()) : [];
  if (event.source === "resume") return briefing(target, where, leftOff, false);
  return joinContexts(briefing(target, where, leftOff, true), { notes: inboxNotice(target) });
}

/** What an event calls for. `request` is given where the user may just have stated a rule. */
export async function respond(
  target: InjectionTarget,
  event: HookEvent,
  where: HookLocation,
  request?: SaveRequest,
): Promise<Context> {
  const isNewContext = event.kind === "compaction" || (event.kind === "session-start" && event.source !== "resume");
  if (isNewContext) {
    target.shown.clear();
    forgetSpending(target.session);
  }
  if (event.kind === "session-start" && event.hasLostBriefing) target.shown.dropBriefing();
  if (!["session-start", "subagent-start", "prompt", "tool"].includes(event.kind)) return {};
  const { engine, shown } = target;
  return engine.read(() => {
    const stale = retractions(target, where.tree, where.cache);
    shown.withdraw(stale.map(({ entry }) => entry));
    const asked = request ? saveRequest(target, request) : {};
    const told = { data: stale.map(({ line }) => line) };
    const capBytes = target.capBytes - bytesOf(joinContexts(told, asked));
    const chosen = choose({ ...target, capBytes }, event, where);
    // Choosing may have come upon news.
    return joinContexts(told, { messages: newsForUser(target, event) }, chosen, asked);
  });
}
