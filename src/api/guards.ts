// `store.rehearse`, which tests guards on the project's past sessions, and the list of the guards in force.
import { isAllowed } from "../capture/extract/denied.ts";
import { callsOf, type PastCall, type PastSession, pastSessions } from "../capture/sessions/past-calls.ts";
import { pathWithin } from "../code/tree/work-tree.ts";
import { systemCode } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import type { Guard, GuardInput } from "../model/schemas/rule.ts";
import { oneLine, shorten } from "../model/text.ts";
import { type GuardCounts, guardCountsOf } from "../recall/guards/counts.ts";
import { guardMatcher, pastEffectsOf } from "../recall/guards/match.ts";
import { unguardedClients } from "../setup/inspect.ts";
import { PurgeBlocklist } from "../store/erasure/index.ts";
import { workTrees } from "../store/home/index.ts";
import { withState } from "./capture.ts";
import type { Environment } from "./locate.ts";
import { fromTop } from "./memories/rule-paths.ts";
import { setupContext } from "./project.ts";
import { type Request, scopeOf } from "./request.ts";

const MOST_EXAMPLES = 5;
const EXAMPLE_CHARS = 200;

/** What a guard would have done in the project's past sessions. */
export interface Rehearsal {
  sessions: number;
  /** The older sessions that there was no time for, and those whose log could not be read. */
  unread_sessions: number;
  /** The commands and edits in the sessions that were read. */
  calls: number;
  stopped: number;
  /** Some of the calls that it would have stopped, from the latest sessions. An agent is given none. */
  examples: { agent: string; at: string | null; call: string }[];
  /** The connected clients whose settings lack the hook that a guard needs. `kedge status` says why. */
  unguarded_clients: string[];
}

export interface GuardReport extends Guard, GuardCounts {
  /** The rule that has it. */
  id: string;
}

/** Of a long command, the part from the line that has the guard's first word. */
function exampleOf({ engine }: Request, { command, writes: [file = ""], top }: PastCall, by: string): string {
  const text = command ?? `edit ${pathWithin(top, file) ?? file}`;
  if (!isAllowed(engine, text)) return "(matches the denylist)";
  const clean = new PurgeBlocklist(engine).blank(engine.redact(text).text);
  const from =
    clean.length > EXAMPLE_CHARS ? clean.lastIndexOf("\n", clean.indexOf(/[\w.]+/.exec(by)?.[0] ?? "")) + 1 : 0;
  return shorten(`${from > 0 ? "… " : ""}${oneLine(clean.slice(from))}`, EXAMPLE_CHARS);
}

/** One rehearsal for each guard. It writes nothing. For use inside a read. */
export function rehearse(request: Request, here: Environment, guards: GuardInput[]): Rehearsal[] {
  const deadline = Date.now() + LIMITS.rehearsalMs;
  const tops = here.code && guards.length > 0 ? workTrees(here.code.top) : [];
  const sessions = tops.length > 0 ? withState(request.engine, (state) => pastSessions(state, tops, here)) : [];
  const trials = guards.map(({ commands = [], paths = [] }) => ({
    matches: guardMatcher({ commands, paths: fromTop(paths, tops[0]) }),
    found: { stopped: 0, examples: [] as Rehearsal["examples"] },
  }));
  const test = (call: PastCall, { agent }: PastSession): void => {
    const effects = pastEffectsOf(call, call.cwd, call.top);
    for (const { matches, found } of trials) {
      const by = matches(effects);
      if (by === undefined) continue;
      found.stopped++;
      if (request.caller.agent !== undefined || found.examples.length === MOST_EXAMPLES) continue;
      const example = exampleOf(request, call, by);
      if (found.examples.every((other) => other.call !== example))
        found.examples.push({ agent, at: call.at ?? null, call: example });
    }
  };
  const read = { sessions: 0, calls: 0 };
  for (const session of sessions) {
    if (Date.now() > deadline) break;
    try {
      for (const calls of callsOf(session, tops)) {
        read.calls += calls.length;
        for (const call of calls) test(call, session);
        if (Date.now() > deadline) break;
      }
      read.sessions++;
    } catch (error) {
      if (!systemCode(error)) throw error;
    }
  }
  const unguarded_clients = trials.length > 0 ? unguardedClients(setupContext(here)).map(({ name }) => name) : [];
  return trials.map(({ found }) => ({
    ...read,
    unguarded_clients,
    unread_sessions: sessions.length - read.sessions,
    ...found,
  }));
}

/** The guards in force, with what each has done. For use inside a read. */
export function guardReports(request: Request): GuardReport[] {
  const rows = request.engine.catalog.rules.guards(scopeOf(request));
  return rows.map(({ id, guard }) => ({ id, ...guard, ...guardCountsOf(request.engine, id) }));
}
