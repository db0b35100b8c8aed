// Follows whether a session's prompt and tool hooks arrive. A client that sends them to the MCP server loses them
// while that is down, and only the hooks that run as commands can notice.
import type { HookEvent } from "../../model/hook-event.ts";
import { isAlive } from "../../platform/os/is-alive.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import type { Session } from "./sessions.ts";

/** How one hook call came. */
export interface Arrival {
  /** The id of the server's process that it was sent to. */
  server?: number | undefined;
  /** It is a command from settings that send the prompt and tool hooks to the server. */
  expectsServer?: boolean | undefined;
  /** The session began outside this project, whose store therefore gets only some of its hooks. */
  isVisitor?: boolean | undefined;
}

/** Besides these, a route is the id of a server's process, or empty while nothing is known. */
export const ROUTES = {
  command: "command",
  /** The session has started, and its server has had no hook yet. */
  awaited: "awaited",
  unanswered: "unanswered",
  /** The session started before its client was told to send hooks to the server. */
  beforeInit: "before init",
};

/** Whether hooks that are sent by this route get lost. */
export const isUnheard = (route: string): boolean =>
  route !== "" && route !== ROUTES.command && !(Number(route) > 0 && isAlive(Number(route)));

/** What an event changes of what is known of the route. `known` is called only where that matters. */
export function routeChanges(
  { server, expectsServer, isVisitor }: Arrival,
  event: HookEvent,
  known: () => Session,
): Partial<Session> | undefined {
  // A subagent may have a server of its own, which ends before the session does.
  if (server) return event.subagent || known().route === String(server) ? undefined : { route: String(server) };
  if (event.kind === "prompt") return { route: ROUTES.command };
  // The server ends with its session, which is no fault.
  if (event.kind === "session-end") return { subagent_route: "" };
  if (event.kind === "session-start" && event.source !== "compact")
    return { route: expectsServer ? ROUTES.awaited : "", subagent_route: "" };
  if (!expectsServer || (event.kind !== "subagent-start" && event.kind !== "turn-end")) return undefined;
  const session = known();
  // A subagent's tool calls are not in its session's log, so if their hooks were lost, it may have read anything.
  const exposure = isUnheard(session.subagent_route) && { is_exposed: 1 };
  const isNewToServer = session.route === "" || (session.route === ROUTES.command && !session.in_turn);
  const route = isNewToServer ? ROUTES.beforeInit : session.route;
  if (event.kind === "subagent-start")
    return { ...exposure, ...(isUnheard(route) && { is_exposed: 1 }), subagent_route: route };
  if (isVisitor || event.hasNoServer) return { ...exposure };
  return { ...exposure, route: route !== ROUTES.beforeInit && isUnheard(route) ? ROUTES.unanswered : route };
}

/** Whether the server missed the hooks of the client's latest turn. */
export function isUnanswered(state: Database, agent: string): boolean {
  const sql = "SELECT route FROM sessions WHERE agent = ? AND route NOT IN ('', ?) ORDER BY seen_ms DESC LIMIT 1";
  return state.get<Pick<Session, "route">>(sql, agent, ROUTES.awaited)?.route === ROUTES.unanswered;
}
