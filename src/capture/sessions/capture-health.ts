// Tells from capture's counters whether it has stopped working for a client, and what to do about it.
import { DAY_MS } from "../../model/dates.ts";
import { plural } from "../../model/text.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import { readHookRoutes, type WhyCommands } from "../../store/home/index.ts";
import { waiting } from "../save/pending.ts";
import { isUnanswered } from "./hook-route.ts";
import { Sessions } from "./sessions.ts";
import { type Connection, type Gap, missedSessions } from "./silent-clients.ts";
import { readTallies, type Tally } from "./tally.ts";

/** One turn may be in progress, and one may have been interrupted. */
const UNREAD_TURNS = 3;
const UNREAD_CALLS = 3;
const LONG_WAIT_MS = DAY_MS;

export interface CaptureHealth {
  clients: Pick<Tally, "agent" | "seen" | "kept" | "excluded" | "failed">[];
  /** Findings that the store has not taken yet. */
  waiting: number;
  /** The clients whose hooks have run here. A backfill does not count. */
  heard: string[];
  gaps: Gap[];
  warnings: string[];
}

function gapOf({ agent, unknown, unread_turns, unread_calls }: Tally): Gap[] {
  const catchUp = `\`kedge import --from ${agent}\` then captures what was missed.`;
  if (unknown > 0) {
    const message = `${agent}'s transcript format is no longer understood: ${plural(unknown, "record")} gave no turn.`;
    return [{ kind: "format", message, remedy: `Update Kedge. ${catchUp}` }];
  }
  if (unread_calls >= UNREAD_CALLS) {
    const message = `${agent}'s hook input is no longer understood: ${unread_calls} calls were skipped.`;
    return [{ kind: "format", message, remedy: `Update Kedge. ${catchUp}` }];
  }
  if (unread_turns < UNREAD_TURNS) return [];
  const message = `${agent} sessions are running, but nothing was captured from the last ${unread_turns} turns.`;
  return [
    {
      kind: "silence",
      message,
      remedy: `Run \`kedge init --host ${agent}\`, and check that the client keeps session logs. ${catchUp}`,
    },
  ];
}

const serverGap = (agent: string): Gap => ({
  kind: "silence",
  message: `Kedge's MCP server is down, switched off or too old in ${agent}: it missed the hooks of the last turn.`,
  remedy: `Run \`kedge init --host ${agent}\`, restart it and look at /mcp. To do without the server, add --command-hooks.`,
});

/** What the owner is told of hooks that Kedge has turned into commands. */
export function commandHooksNote(agent: string, why: WhyCommands | undefined): string[] {
  if (why === undefined || why === "chosen") return [];
  const init = `\`kedge init --host ${agent} --no-command-hooks\``;
  return [
    why === "unanswered"
      ? `Kedge's MCP server did not answer in ${agent}, so its hooks now run as commands, which is slower. Once /mcp shows the server, run ${init}.`
      : `A ${agent} session from before \`kedge init\` lacks Kedge's new server. Hooks run as commands, which is slower, until you have quit it or run ${init}.`,
  ];
}

export function captureHealth(state: Database, isOn: boolean, connection: Connection | undefined): CaptureHealth {
  const tallies = readTallies(state);
  const { count, since_ms } = waiting(state);
  const backlog = `${plural(count, "captured memory is", "captured memories are")} waiting for the store.`;
  const isStuck = since_ms !== null && Date.now() - since_ms > LONG_WAIT_MS;
  const remedy = "Run `kedge refresh`, which saves them or says why it cannot.";
  const shutOut = tallies.filter(({ seen, excluded }) => seen > 0 && excluded >= seen);
  const { commands = {} } = connection ? readHookRoutes(connection.home) : {};
  const connected = connection?.clients ?? [];
  const gaps = (): Gap[] => [
    ...tallies.flatMap(gapOf),
    ...connected.filter((agent) => !commands[agent] && isUnanswered(state, agent)).map(serverGap),
    ...(connection ? missedSessions(state, connection) : []),
    ...(isStuck ? [{ kind: "backlog" as const, message: backlog, remedy }] : []),
  ];
  return {
    clients: tallies.map(({ agent, seen, kept, excluded, failed }) => ({ agent, seen, kept, excluded, failed })),
    waiting: count,
    heard: tallies.map(({ agent }) => agent).filter((agent) => new Sessions(state).lastSeenMs(agent) !== undefined),
    gaps: isOn ? gaps() : [],
    warnings: [
      ...(count > 0 && !isStuck ? [`${backlog} ${remedy}`] : []),
      ...connected.flatMap((agent) => commandHooksNote(agent, commands[agent])),
      ...shutOut.map(({ agent }) => `Everything seen from ${agent} so far was excluded.`),
    ],
  };
}
