import { writeFileSync } from "node:fs";
import { QuickJudge } from "../code/fresh/quick-judge.ts";
import { VerdictCache } from "../code/fresh/verdict-cache.ts";
import { WorkTree } from "../code/tree/work-tree.ts";
import { KedgeError, toKedgeError } from "../model/errors.ts";
import { createRedactor } from "../model/redaction/redact.ts";
import { ClientCanon } from "../recall/digest/client-canon.ts";
import { readStamp } from "../recall/digest/stamp.ts";
import { FOLLOWERS } from "../recall/followers.ts";
import { Shown } from "../recall/shown.ts";
import { Log } from "../store/log.ts";
import { type Site, siteOf } from "../store/site.ts";
import type { Database } from "../store/sqlite.ts";
import { openState, scratchState } from "../store/state.ts";
import { Storage } from "../store/storage.ts";
import { isRefreshDue, launchRefresh } from "./background.ts";
import type { HookCall } from "./gate.ts";
import type { HookEvent } from "./host.ts";
import { HOSTS } from "./hosts.ts";
import { respond } from "./respond.ts";

/** A hook would rather say nothing than keep the agent waiting. */
const WAIT_MS = 500;
/** Keeps an anchor that no check can settle from starting one at every hook. */
const CHECK_PAUSE_MS = 10_000;
const MOST_ROWS = { walk: 50_000, index: 2000 };

function stateOrScratch(site: Site, log: Log): Database {
  try {
    return openState(site, log.info, WAIT_MS);
  } catch (error) {
    const failure = toKedgeError(error);
    if (failure.code !== "READ_ONLY") throw failure;
    // With nowhere to note what was shown, repeating a memory is better than withholding it.
    return scratchState();
  }
}

async function contextFor(call: HookCall, site: Site, event: HookEvent): Promise<string> {
  const storage = new Storage(site, {
    followers: FOLLOWERS,
    waitMs: WAIT_MS,
    beforeLongWork({ walk, index }) {
      if (walk <= MOST_ROWS.walk && index <= MOST_ROWS.index) return;
      launchRefresh(call, site);
      throw new KedgeError("LOCKED", "The index is catching up in the background.", "Nothing needs doing.");
    },
  });
  const { host: agent, project, cwd } = call;
  const cache = new VerdictCache(site.root);
  let state: Database | undefined;
  try {
    state = stateOrScratch(site, storage.log);
    const stamp = readStamp(site.root, storage.settings);
    const listener = {
      storage,
      scope: { reader: agent, isolated: storage.settings.isolate_agents },
      canon: new ClientCanon(site.root, stamp, agent, project.top),
      judge: new QuickJudge(new WorkTree(project.top), cache, (text) => storage.redact(text).text),
      shown: new Shown(state, { agent, session: event.session, subagent: event.subagent }),
    };
    const context = await respond(listener, event, { top: project.top, cwd, cache });
    const isDue = event.kind === "session-start" && isRefreshDue(stamp, project, storage.settings);
    const needsCheck =
      listener.judge.needsFullCheck && Math.abs(Date.now() - (stamp?.finished_ms ?? 0)) > CHECK_PAUSE_MS;
    if (isDue || needsCheck) launchRefresh(call, site);
    return context;
  } finally {
    cache.close();
    state?.close();
    await storage.close();
  }
}

/** True if it had something to say. Fails open, but never silently: `kedge status` shows what went wrong. */
export async function runHook(call: HookCall): Promise<boolean> {
  const site = siteOf(call.home, call.root);
  try {
    const host = HOSTS.find(({ name }) => name === call.host);
    if (!host) throw new KedgeError("INVALID_INPUT", "There is no such client.", "Run `kedge init` again.");
    if (typeof call.payload === "string") throw new KedgeError("INVALID_INPUT", `It was skipped: ${call.payload}.`, "");
    const event = host.parse(call.payload);
    const context = event && (await contextFor(call, site, event));
    if (context) writeFileSync(1, host.render(context, call.payload));
    return Boolean(context);
  } catch (error) {
    const { message, remedy } = toKedgeError(error);
    new Log(site.state, createRedactor()).error(`The ${call.host} hook failed. ${message} ${remedy}`);
    return false;
  }
}
