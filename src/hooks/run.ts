// Runs one hook call against its store: keeps track of the session, and answers with what applies.
import { existsSync } from "node:fs";
import { noteTyping } from "../capture/rules/typed-rules.ts";
import { hasWorkLeft } from "../capture/save/pending.ts";
import { Sessions } from "../capture/sessions/sessions.ts";
import { count } from "../capture/sessions/tally.ts";
import { branchOf, isRecorded, track } from "../capture/sessions/track.ts";
import { beginRecording } from "../capture/transcripts/record-start.ts";
import { CLIENT_HOOKS } from "../clients/hooks.ts";
import { partFor } from "../clients/names.ts";
import type { ClientHooks } from "../clients/shared/hooks/client-hooks.ts";
import { KedgeError, toKedgeError } from "../model/errors.ts";
import { type HookEvent, isEnd } from "../model/hook-event.ts";
import { lazy } from "../model/lazy.ts";
import { createRedactor } from "../model/redaction/redact.ts";
import type { Database } from "../platform/sqlite/database.ts";
import { bytesOf, type Context, joinContexts } from "../recall/inject/context.ts";
import { respond } from "../recall/inject/respond.ts";
import type { SaveRequest } from "../recall/inject/save-request.ts";
import { Shown } from "../recall/inject/shown.ts";
import { scopeFor, type Target, targetOf } from "../recall/inject/target.ts";
import { areFalseLinesDue } from "../recall/repo-index/false-lines.ts";
import type { RuleStore } from "../recall/rules/rule-store.ts";
import { Log, readSettings, type StorePaths, storePathsOf } from "../store/home/index.ts";
import { copyOfState, isUnwritable, SERVED, stateOrCopy } from "../store/index.ts";
import { answer } from "./answer.ts";
import { isEmbeddingDue, isRefreshDue, isSyncDue, launchRefresh } from "./background.ts";
import { beforeTool } from "./before-tool.ts";
import type * as capturing from "./capturing.ts";
import { decisionRequest } from "./decision-request.ts";
import type { HookCall } from "./gate.ts";
import { markSession } from "./mark-session.ts";
import { type Checks, ledgersStamp, noteChecks } from "./nothing-to-check.ts";
import { NO_PERSONAL, type OpenPersonal, openPersonal } from "./personal-store.ts";
import { catchUpOnPublished } from "./published.ts";
import type { OpenStore, Route } from "./route.ts";
import { missedPrompt, typingAt, withAttendance } from "./typed-prompt.ts";

/** After real work, the code that was compiled on the way is worth caching. */
export type Outcome = "worked" | "stopped" | "idle" | "failed" | "needs capture";

type Capturing = typeof capturing;

/** A hook would rather say nothing than keep the agent waiting. */
const WAIT_MS = 500;
/** Keeps an anchor that no check can settle from starting one at every hook. */
const CHECK_PAUSE_MS = 10_000;
const MOST_ROWS = { walk: 50_000, index: 2000 };

const PERSONAL_UNREAD = "Kedge: the user's personal rules could not be read. `kedge status` says why.";

/** All that a hook has open. */
interface HookStores extends OpenStore {
  state: Database;
  personal: OpenPersonal;
}

function targetFor(stores: HookStores, call: HookCall, { contextBytes }: ClientHooks, event: HookEvent): Target {
  const { session, subagent, mayGoUnheard } = event;
  const attendance = event.attendance ?? new Sessions(stores.state).get({ agent: call.client, session })?.attendance;
  const hasUser = !subagent && !mayGoUnheard && attendance !== "unattended";
  return targetOf({ ...stores, personal: stores.personal.use }, { ...call, contextBytes, hasUser }, event);
}

async function contextFor(
  stores: HookStores,
  call: HookCall,
  hooks: ClientHooks,
  event: HookEvent,
  { meaning }: Route,
  request?: SaveRequest,
  said: Context = {},
): Promise<Context> {
  const { engine, state, cache, personal } = stores;
  const { storePaths, settings } = engine;
  const { project, cwd } = call;
  const asked = await decisionRequest({ engine, state }, call, event);
  const { tree, stamp, capBytes, ...reader } = targetFor(stores, call, hooks, event);
  const target = { ...reader, meaning, capBytes: capBytes - bytesOf(joinContexts(said, asked)) };
  const where = { project, cwd, tree, cache, branch: () => branchOf(engine, project) };
  const context = await respond(target, event, where, request);
  const isDue =
    event.kind === "session-start" &&
    (isRefreshDue(stamp(), project, settings) ||
      areFalseLinesDue(storePaths.root, project) ||
      hasWorkLeft(state) ||
      isEmbeddingDue(stamp(), engine) ||
      isSyncDue(engine));
  const needsCheck = target.judge.needsFullCheck && Math.abs(Date.now() - (stamp()?.finished_ms ?? 0)) > CHECK_PAUSE_MS;
  if (isDue || needsCheck) launchRefresh(call, storePaths);
  const unread = event.kind === "session-start" && personal.hasFailed() ? [PERSONAL_UNREAD] : [];
  return joinContexts(said, context, asked, { notes: unread, messages: unread });
}

/** Whether a personal or a published rule could be part of the answer. */
function concernsRules(call: HookCall, event: HookEvent): boolean {
  if (call.isAway || isEnd(event)) return false;
  return event.kind !== "tool" || event.files.length > 0 || event.command !== undefined;
}

function checksIn(project: RuleStore, personal: OpenPersonal): Checks {
  const has = (part: "guard" | "paths"): boolean => {
    const isIn = ({ engine }: RuleStore): boolean => engine.catalog.memory(SERVED, { has: part }) !== undefined;
    return isIn(project) || personal.use(isIn) === true || personal.hasFailed();
  };
  // A guard that was agreed to may come back with a fetch, which moves no ledger.
  return { hasGuards: has("guard") || project.engine.catalog.published.hasAcceptedGuards(), hasScopes: has("paths") };
}

async function handle(
  call: HookCall,
  storePaths: StorePaths,
  hooks: ClientHooks,
  parsed: HookEvent,
  route: Route,
  capture?: Capturing,
): Promise<Outcome> {
  if (isEnd(parsed) && !capture) return "needs capture";
  // Only a hook that has a process of its own reads the note of what there is to check.
  const stamp = call.server || call.expectsServer || parsed.kind === "tool" ? undefined : ledgersStamp(storePaths);
  const store = route.open(storePaths, {
    waitMs: WAIT_MS,
    beforeLongWork({ walk, index }) {
      if (walk <= MOST_ROWS.walk && index <= MOST_ROWS.index) return;
      launchRefresh(call, storePaths);
      throw new KedgeError("LOCKED", "The index is catching up in the background.", "Nothing needs doing.");
    },
  });
  const { engine, cache } = store;
  let copy: Database | undefined;
  let personal = NO_PERSONAL;
  let hasFailed = false;
  const openState = (): Database => {
    try {
      return engine.state.use((db) => db);
    } catch (error) {
      // Showing a memory twice is better than withholding it.
      if (!isUnwritable(error)) throw error;
      copy = copyOfState(storePaths);
      return copy;
    }
  };
  try {
    const project = { engine, scope: scopeFor(engine, call.client) };
    if (concernsRules(call, parsed)) {
      await catchUpOnPublished(engine, call, parsed.kind === "session-start");
      personal = await openPersonal(engine, call, route, { waitMs: WAIT_MS });
    }
    const noteWhatToCheck = (): void => {
      if (stamp && !call.isAway) noteChecks(storePaths, stamp, () => checksIn(project, personal));
    };
    if (parsed.kind === "before-tool") {
      const target = lazy(() => targetFor({ engine, cache, personal, state: openState() }, call, hooks, parsed));
      const reader = { agent: call.client, session: parsed.session, subagent: parsed.subagent };
      const shown = lazy(() => engine.state.use((state) => new Shown(state, reader, storePaths)));
      const { output, isStop } = await beforeTool({ project, personal, target, shown }, call, hooks, parsed);
      if (output) route.print(output);
      noteWhatToCheck();
      return isStop ? "stopped" : output ? "worked" : "idle";
    }
    markSession(call.home, hooks, parsed, "on");
    markSession(storePaths.state, hooks, parsed, engine.settings.capture ? "on" : "off");
    const state = openState();
    const event = withAttendance(state, call, hooks, parsed);
    if (isEnd(event) && capture) {
      track(engine, state, call, event);
      const { isDone, kept } = await capture.captureTurn({ engine, state }, call, event);
      if (!isDone || isSyncDue(engine)) launchRefresh(call, storePaths);
      const messages = event.kind === "turn-end" ? await capture.followServer(state, call, hooks, event) : [];
      if (messages.length > 0) route.print(answer(engine, call, hooks, { messages }));
      return kept > 0 ? "worked" : "idle";
    }
    if (call.isAway) {
      track(engine, state, call, event);
      return "idle";
    }
    // In a session that began in another project, rules wait for the turn's end, which shows what repository they are
    // for.
    const typed = call.isVisitor ? undefined : typingAt({ engine, state }, call, hooks, event);
    const hasRules = typed !== undefined && typed.typing.rules.length > 0;
    if (hasRules && !capture) return "needs capture";
    const recordAndRespond = async (known: Database): Promise<Context> => {
      const open = { engine, state: known, cache, personal };
      const missed = missedPrompt(known, hooks, event);
      if (missed) track(engine, known, call, missed);
      const said = missed && (await contextFor(open, call, hooks, missed, route));
      const record = (): SaveRequest | undefined => {
        track(engine, known, call, event);
        return typed && noteTyping(open, typed.session, typed.typing);
      };
      const request = typed ? known.transaction(record) : record();
      if (hasRules) await capture?.keepRules(open);
      return contextFor(open, call, hooks, event, route, request, said);
    };
    const context = await recordAndRespond(state).catch((error) => {
      // The state may open on a disk that has no room to note anything in it.
      if (!isUnwritable(toKedgeError(error).cause)) throw error;
      copy?.close();
      copy = copyOfState(storePaths);
      return recordAndRespond(copy);
    });
    const output = answer(engine, call, hooks, context);
    if (output) route.print(output);
    if (event.kind === "session-start" || event.kind === "prompt") noteWhatToCheck();
    if (isRecorded(engine, call, event)) await beginRecording(engine, { agent: hooks.name, session: event.session });
    return output ? "worked" : "idle";
  } catch (error) {
    hasFailed = true;
    throw error;
  } finally {
    copy?.close();
    await personal.release();
    await route.release(store, hasFailed);
  }
}

/** The owner's own patterns apply to the log too, unless it is the settings that are at fault. */
function logOf(storePaths: StorePaths): Log {
  try {
    return new Log(storePaths.state, createRedactor(readSettings(storePaths.home, storePaths).redact));
  } catch {
    return new Log(storePaths.state, createRedactor());
  }
}

/** The call's event. A payload that cannot be read is counted, or a client that changed its format would look idle. */
function eventOf(storePaths: StorePaths, hooks: ClientHooks, { payload, env }: HookCall): HookEvent | undefined {
  try {
    if (typeof payload === "string") throw new KedgeError("INVALID_INPUT", `It was skipped: ${payload}.`, "");
    return hooks.parse(payload, env);
  } catch (error) {
    if (!existsSync(storePaths.root)) throw error;
    const state = stateOrCopy(storePaths, logOf(storePaths).info, WAIT_MS);
    count(state, hooks.name, { failed: 1, unread_calls: 1 });
    state.close();
    throw error;
  }
}

/** Fails open, but never silently: `kedge status` shows what went wrong. */
export async function runHook(call: HookCall, route: Route, capture?: Capturing): Promise<Outcome> {
  const storePaths = storePathsOf(call.home, call.root);
  const hooks = partFor(CLIENT_HOOKS, call.client);
  try {
    if (!hooks) throw new KedgeError("INVALID_INPUT", "There is no such client.", "Run `kedge init` again.");
    const event = eventOf(storePaths, hooks, call);
    return event ? await handle(call, storePaths, hooks, event, route, capture) : "idle";
  } catch (error) {
    const { message, remedy } = toKedgeError(error);
    const effect = call.event?.kind === "before-tool" ? ", and let a tool call through unchecked" : "";
    logOf(storePaths).error(`The ${call.client} hook failed${effect}. ${message} ${remedy}`);
    return "failed";
  }
}
