import { existsSync } from "node:fs";
import { hasWorkLeft } from "../capture/pending.ts";
import type { Capture } from "../capture/read-session.ts";
import { beginRecording } from "../capture/record-start.ts";
import { noteTyping } from "../capture/rules/listen.ts";
import { Sessions } from "../capture/sessions.ts";
import { count } from "../capture/tally.ts";
import { branchOf, isRecorded, track } from "../capture/track.ts";
import { docsAnchoredAt } from "../code/anchor-index.ts";
import { QuickJudge } from "../code/fresh/quick-judge.ts";
import { VerdictCache } from "../code/fresh/verdict-cache.ts";
import { WorkTree } from "../code/tree/work-tree.ts";
import { KedgeError, toKedgeError } from "../model/errors.ts";
import type { HookEvent } from "../model/hook-event.ts";
import { LIMITS } from "../model/limits.ts";
import { createRedactor } from "../model/redaction/redact.ts";
import { ClientCanon } from "../recall/digest/client-canon.ts";
import { readStamp } from "../recall/digest/stamp.ts";
import { FOLLOWERS } from "../recall/followers.ts";
import type { Context } from "../recall/inject/context.ts";
import { respond } from "../recall/inject/respond.ts";
import type { SaveRequest } from "../recall/inject/save-request.ts";
import { Shown } from "../recall/shown.ts";
import { filesInHand, usageOf } from "../recall/usage.ts";
import { Log } from "../store/log.ts";
import { readSettings } from "../store/settings.ts";
import { type Site, siteOf } from "../store/site.ts";
import type { Database } from "../store/sqlite.ts";
import { copyOfState, stateOrCopy } from "../store/state.ts";
import { Storage } from "../store/storage.ts";
import { isUnwritable } from "../store/unwritable.ts";
import { answer, nodeWarning, STAND_IN_WARNING } from "./answer.ts";
import { isEmbeddingDue, isRefreshDue, isSyncDue, launchRefresh } from "./background.ts";
import type * as capturing from "./capturing.ts";
import type { HookCall } from "./gate.ts";
import type { Host } from "./host.ts";
import { HOSTS } from "./hosts.ts";
import { markSession } from "./off.ts";
import { typingAt, withAttendance } from "./typing.ts";

/** After real work, the code that was compiled on the way is worth caching. */
export type Outcome = "worked" | "idle" | "failed" | "needs capture";

type Capturing = typeof capturing;

/** A hook would rather say nothing than keep the agent waiting. */
const WAIT_MS = 500;
/** Keeps an anchor that no check can settle from starting one at every hook. */
const CHECK_PAUSE_MS = 10_000;
const MOST_ROWS = { walk: 50_000, index: 2000 };

async function contextFor(
  { storage, state }: Capture,
  call: HookCall,
  host: Host,
  event: HookEvent,
  request?: SaveRequest,
): Promise<Context> {
  const { site, settings } = storage;
  const { host: agent, project, cwd } = call;
  const cache = new VerdictCache(site.root);
  const stamp = readStamp(site.root, settings);
  const attendance = event.attendance ?? new Sessions(state).get({ agent, session: event.session })?.attendance;
  const listener = {
    storage,
    scope: { reader: agent, isolated: settings.isolate_agents },
    canon: new ClientCanon(site.root, stamp, agent, project.top, () => [cwd, ...filesInHand(state, event.session)]),
    judge: new QuickJudge(new WorkTree(project.top), cache, (text) => storage.redact(text).text),
    shown: new Shown(state, { agent, session: event.session, subagent: event.subagent }, site),
    state,
    top: project.top,
    capBytes: host.contextBytes ?? LIMITS.contextBytes,
    hasUser: !event.subagent && !event.mayGoUnheard && attendance !== "unattended",
    occasion: event.kind,
    circumstances: () => ({
      near: new Set(
        filesInHand(state, event.session).flatMap((path) => docsAnchoredAt(storage.catalog.db, cache, path, "file")),
      ),
      usageOf: (ids: string[]) => usageOf(state, ids),
    }),
  };
  const where = { project, cwd, cache, branch: () => branchOf(storage, project) };
  const context = await respond(listener, event, where, request).finally(() => cache.close());
  const isDue =
    event.kind === "session-start" &&
    (isRefreshDue(stamp, project, settings) ||
      hasWorkLeft(state) ||
      isEmbeddingDue(stamp, storage) ||
      isSyncDue(storage));
  const needsCheck = listener.judge.needsFullCheck && Math.abs(Date.now() - (stamp?.finished_ms ?? 0)) > CHECK_PAUSE_MS;
  if (isDue || needsCheck) launchRefresh(call, site);
  return context;
}

async function handle(call: HookCall, site: Site, host: Host, event: HookEvent, capture?: Capturing): Promise<Outcome> {
  const isEnd = event.kind === "turn-end" || event.kind === "session-end";
  if (isEnd && !capture) return "needs capture";
  const storage = new Storage(site, {
    followers: FOLLOWERS,
    waitMs: WAIT_MS,
    beforeLongWork({ walk, index }) {
      if (walk <= MOST_ROWS.walk && index <= MOST_ROWS.index) return;
      launchRefresh(call, site);
      throw new KedgeError("LOCKED", "The index is catching up in the background.", "Nothing needs doing.");
    },
  });
  let state: Database | undefined;
  try {
    markSession(call.home, host, event, "on");
    markSession(site.state, host, event, storage.settings.capture ? "on" : "off");
    state = stateOrCopy(site, storage.log.info, WAIT_MS);
    if (isEnd && capture) {
      track(storage, state, call, event, host.isJournalled);
      const { isDone, kept } = await capture.captureTurn({ storage, state }, call, event);
      if (!isDone || isSyncDue(storage)) launchRefresh(call, site);
      return kept > 0 ? "worked" : "idle";
    }
    if (call.isAway) {
      track(storage, state, call, event, host.isJournalled);
      return "idle";
    }
    // A visitor's rules wait for the end of their turn, which shows what repository they are for.
    const typed = call.isVisitor ? undefined : typingAt({ storage, state }, call, host, event);
    const hasRules = typed !== undefined && typed.typing.rules.length > 0;
    if (hasRules && !capture) return "needs capture";
    const hear = async (known: Database): Promise<Context> => {
      const open = { storage, state: known };
      const record = (): SaveRequest | undefined => {
        track(storage, known, call, event, host.isJournalled);
        return typed && noteTyping(open, typed.session, typed.typing);
      };
      const request = typed ? known.transaction(record) : record();
      if (hasRules) await capture?.keepRules(open);
      return contextFor(open, call, host, event, request);
    };
    const context = await hear(state).catch((error) => {
      // The state may open on a disk that has no room to note anything in it.
      if (!isUnwritable(toKedgeError(error).cause)) throw error;
      state?.close();
      state = copyOfState(site);
      return hear(state);
    });
    const hasAnswered = answer(call, host, event, context, call.isStandIn ? STAND_IN_WARNING : undefined);
    if (isRecorded(storage, call, event)) await beginRecording(storage, { agent: host.name, session: event.session });
    return hasAnswered ? "worked" : "idle";
  } finally {
    state?.close();
    await storage.close();
  }
}

/** The owner's own patterns apply to the log too, unless it is the settings that are at fault. */
function logOf(site: Site): Log {
  try {
    return new Log(site.state, createRedactor(readSettings(site.home, site).redact));
  } catch {
    return new Log(site.state, createRedactor());
  }
}

/** Counted, or a client that changed its payloads would look merely idle. */
function eventOf(site: Site, host: Host, { payload, env }: HookCall): HookEvent | undefined {
  try {
    if (typeof payload === "string") throw new KedgeError("INVALID_INPUT", `It was skipped: ${payload}.`, "");
    return host.parse(payload, env);
  } catch (error) {
    if (!existsSync(site.root)) throw error;
    const state = stateOrCopy(site, logOf(site).info, WAIT_MS);
    count(state, host.name, { failed: 1, unread_calls: 1 });
    state.close();
    throw error;
  }
}

/** Fails open, but never silently: `kedge status` shows what went wrong. */
export async function runHook(call: HookCall, capture?: Capturing): Promise<Outcome> {
  const site = siteOf(call.home, call.root);
  const host = HOSTS.find(({ name }) => name === call.host);
  let event: HookEvent | undefined;
  try {
    if (!host) throw new KedgeError("INVALID_INPUT", "There is no such client.", "Run `kedge init` again.");
    event = eventOf(site, host, call);
    return event ? await handle(call, site, host, withAttendance(call, host, event), capture) : "idle";
  } catch (error) {
    const failure = toKedgeError(error);
    const { message, remedy } = failure;
    logOf(site).error(`The ${call.host} hook failed. ${message} ${remedy}`);
    if (host && event && !call.isAway) answer(call, host, event, {}, nodeWarning(failure));
    return "failed";
  }
}
