// Decides whether an agent's save must wait for review, as it must once its session has read outside text.
import { existsSync } from "node:fs";
import type { AgentSession, Caller } from "../../model/caller.ts";
import { DAY_MS } from "../../model/dates.ts";
import { unlessSystemError } from "../../model/errors.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import { isPersonal } from "../../store/home/index.ts";
import type { StoreEngine } from "../../store/index.ts";
import { worksElsewhere } from "../boundaries/works-elsewhere.ts";
import { isUnheard } from "../sessions/hook-route.ts";
import { readStretch } from "../sessions/read-session.ts";
import { type Session, Sessions } from "../sessions/sessions.ts";
import { isOutside } from "./outside-tools.ts";

/** A client that is killed never ends its turn. */
const LONGEST_TURN_MS = DAY_MS;
/** How long a subagent may go on in the background, after its session's last hook. */
const BACKGROUND_MS = 30 * 60 * 1000;
const MOST_STRETCHES = 8;

function isOutsideAhead(session: Session, trusted: string[]): boolean {
  for (let cursor = session.cursor, steps = 0; steps < MOST_STRETCHES; steps++) {
    const stretch = readStretch({ ...session, cursor });
    if (stretch?.events.some((event) => isOutside(event, trusted))) return true;
    if (!stretch || !existsSync(session.transcript)) break;
    if (stretch.isAtEnd) return false;
    cursor = stretch.cursor;
  }
  // Only hooks can vouch for what has not been read.
  return isUnheard(session.route);
}

/** Some tools fire no hook, so the part of the session log that has not been read yet is looked at too. */
function isExposed(session: Session, trusted: string[]): boolean {
  if (session.is_exposed === 1 || isUnheard(session.subagent_route)) return true;
  // A session log that cannot be opened is the stop hook's to report, and no reason to refuse a save.
  return unlessSystemError(() => isOutsideAhead(session, trusted)) ?? isUnheard(session.route);
}

const isWorking = ({ in_turn, seen_ms }: Session): boolean => in_turn === 1 && Date.now() - seen_ms < LONGEST_TURN_MS;

/**
 * Most clients do not tell an MCP server which session is calling. Claude Code tells it once, at its start: after
 * `--continue` that is an id which no hook sees, and after `/clear` or `/resume` it is an earlier session's. So an id
 * counts alone only while its session is in a turn.
 */
export function possibleSessions(sessions: Sessions, agent: string, session: string | undefined): Session[] {
  const own = session === undefined ? undefined : sessions.get({ agent, session });
  if (own && !own.has_ended && isWorking(own)) return [own];
  const open = sessions.open(agent);
  if (own && !own.has_ended) return [own, ...open.filter((other) => isWorking(other) && other.seen_ms > own.seen_ms)];
  const likely = open.filter((other, index) => index === 0 || isWorking(other));
  return likely.length > 0 || !own ? likely : [own];
}

/** The session that a caller is in: the only one in a turn that it could be, or else the one that it names. */
export function callingSession(state: Database, { agent, session }: Caller): string | undefined {
  const working = agent === undefined ? [] : possibleSessions(new Sessions(state), agent, session).filter(isWorking);
  return working.length === 1 ? working[0]?.session : session;
}

/** An id that no hook has seen may also be that of a subagent, which can work on between its session's turns. */
function sessionsBehind(sessions: Sessions, { agent, session }: AgentSession): Session[] {
  const possible = possibleSessions(sessions, agent, session);
  if (session === undefined || sessions.get({ agent, session })) return possible;
  return [...possible, ...sessions.open(agent).filter(({ seen_ms }) => Date.now() - seen_ms < BACKGROUND_MS)];
}

/** Why what this caller saves or changes must wait for the owner; undefined if it need not. */
export function reasonForReview(engine: StoreEngine, { agent, session, nested = [] }: Caller): string | undefined {
  if (agent === undefined) return undefined;
  if (isPersonal(engine.storePaths)) return "only the owner changes the personal rules, which hold in every project";
  if (engine.settings.review === "all") return "the owner reviews all that agents save";
  return engine.state.use((state) => {
    const callers = possibleSessions(new Sessions(state), agent, session);
    if (callers.some((one) => worksElsewhere(engine.storePaths, one)))
      return "this turn is working in another repository";
    const isAnyExposed = [{ agent, session }, ...nested]
      .flatMap((caller) => sessionsBehind(new Sessions(state), caller))
      .some((one) => isExposed(one, engine.settings.trusted_servers));
    return isAnyExposed ? "this session has read the web or another MCP server's output" : undefined;
  });
}

/** Notes that the caller has been given outside text by Kedge itself. */
export function noteExposure(state: Database, { agent, session }: Caller): void {
  if (agent === undefined) return;
  const sessions = new Sessions(state);
  const possible = possibleSessions(sessions, agent, session);
  for (const one of possible) sessions.update(one, { is_exposed: 1 });
  if (possible.length === 0) sessions.update({ agent, session: session ?? "" }, { is_exposed: 1, seen_ms: Date.now() });
}
