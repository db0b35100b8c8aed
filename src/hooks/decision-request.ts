// The line that asks the session's own agent to save a decision, and whether a hook is to say it.
import { isWanted } from "../capture/extract/match-rules.ts";
import { followWork, type Moment, type OpenWork } from "../capture/sessions/decision-moments.ts";
import type { Capture } from "../capture/sessions/read-session.ts";
import { factsOf, isUnattended, type Session, Sessions } from "../capture/sessions/sessions.ts";
import type { HookEvent } from "../model/hook-event.ts";
import { LIMITS } from "../model/limits.ts";
import type { Context } from "../recall/inject/context.ts";
import { EVERY_AGENT } from "../store/index.ts";
import type { HookCall } from "./gate.ts";

const HOW = "with `remember` (kind `decision`, its files as `anchors`)";
/** A passing build may come halfway through, so each line leaves the time to the agent. */
const REQUESTS: Record<Moment["reason"], string> = {
  plan: `Kedge: once the approved plan is carried out, save what it settled ${HOW}: one sentence with the choice, why, and what was rejected. If it settled nothing that a later session needs, save nothing.`,
  bug: `Kedge: this passes after failing repeatedly. Once you are sure of the cause, save it ${HOW}: one sentence with the cause, why this fix, and what was rejected. If it was a slip or routine work, save nothing.`,
};

/** A session's `open_work`. */
interface Stored {
  work?: OpenWork;
  requests?: number;
}

/** Notes what the event does to the session's open work, and gives the moment if the agent may be asked at it. */
function noteWork({ state }: Capture, call: HookCall, event: HookEvent): [Session, Moment] | undefined {
  const sessions = new Sessions(state);
  const next = () => {
    const session = sessions.get({ agent: call.client, session: event.session });
    if (!session) return undefined;
    const { work = {}, requests = 0 }: Stored = JSON.parse(session.open_work || "{}");
    if (requests >= LIMITS.decisionRequests) return undefined;
    const after = followWork(work, event, { top: call.project.top, cwd: call.cwd }, Date.now());
    // The moment waits for a hook whose answer reaches the model.
    if (after.moment && event.mayGoUnheard) return undefined;
    return JSON.stringify(after.work) === JSON.stringify(work) ? undefined : { ...after, session, requests };
  };
  // Most events change nothing, and take no lock. The others are followed again, since hooks may run side by side.
  if (!next()) return undefined;
  return state.transaction(() => {
    const change = next();
    if (!change) return undefined;
    const { session, work, moment, requests } = change;
    sessions.update(session, { open_work: JSON.stringify({ work, requests: requests + (moment ? 1 : 0) }) });
    return moment && [session, moment];
  });
}

/** Whether the agent has saved a decision since the work began. Not every client tells which session saves. */
function hasSaved({ engine }: Capture, { agent, session }: Session, { since_ms }: Moment): Promise<boolean> {
  const filter = { kind: "decision", origin: "agent", newerThan: { created_ms: since_ms, doc: 0 } } as const;
  return engine.read(() =>
    engine.catalog.memories({ ...EVERY_AGENT, agent }, filter).some((saved) => (saved.session ?? session) === session),
  );
}

export async function decisionRequest(capture: Capture, call: HookCall, event: HookEvent): Promise<Context> {
  const { settings } = capture.engine;
  // A session that began in another project has that project's `remember`.
  if (!settings.capture || call.isVisitor) return {};
  const [session, moment] = noteWork(capture, call, event) ?? [];
  if (!session || !moment) return {};
  const facts = factsOf(session);
  // The sentence would be the agent's own words, so the owner's match rules judge it as a reply.
  if (isUnattended(session, facts) || !isWanted(settings, session, facts, { type: "reply", text: "" })) return {};
  return (await hasSaved(capture, session, moment)) ? {} : { notes: [REQUESTS[moment.reason]] };
}
