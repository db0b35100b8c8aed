import type { CaptureHealth } from "../capture/health.ts";
import { Sessions } from "../capture/sessions.ts";
import type { SessionLogInput } from "../model/browse-schemas.ts";
import { isoTime } from "../model/dates.ts";
import type { Kind, Status } from "../model/vocabulary.ts";
import { type ClientReport, inspectClients } from "../setup/clients.ts";
import { parseMemory } from "../store/memory-file.ts";
import type { Storage } from "../store/storage.ts";
import { readCaptureHealth, withState } from "./capture.ts";
import type { Surroundings } from "./locate.ts";
import { setupContext } from "./project.ts";

const DEFAULT_SESSIONS = 20;
const MOST_INJECTIONS = 200;

export interface Injection {
  /** A memory's id, or the name of a passage from the project's own documents. */
  id: string;
  /** The memory as it is now; null for such a passage. */
  memory: { title: string; kind: Kind; status: Status } | null;
  at: string;
  /** `reply` is an answer from Kedge's tools, which the agent asked for. */
  why: "session-start" | "subagent-start" | "prompt" | "file" | "error" | "reply";
  /** The file that the agent had opened, when that is why. */
  file: string | null;
  subagent: string | null;
  /** False once the context was compacted, or the memory retracted. */
  in_context: boolean;
}

export interface SessionLog {
  agent: string;
  session: string;
  branch: string | null;
  last_seen: string;
  /** The latest 200, oldest first. */
  injections: Injection[];
}

export interface CaptureStatus extends Pick<CaptureHealth, "waiting" | "gaps" | "warnings"> {
  clients: (ClientReport & Omit<CaptureHealth["clients"][number], "agent"> & { last_seen: string | null })[];
}

function memoryNamed(storage: Storage, id: string): Injection["memory"] {
  const entry = storage.catalog.memoryById(id);
  if (!entry) return null;
  const content = entry.purged ? undefined : storage.contentOf(entry.hash, entry.path);
  return { title: (content && parseMemory(content))?.title ?? "", kind: entry.kind, status: entry.status };
}

type SessionRow = Pick<SessionLog, "agent" | "session" | "branch"> & { seen_ms: number };
type InjectionRow = Pick<Injection, "id" | "why" | "file" | "subagent"> & { at_ms: number; in_context: number };

/** The latest sessions first, also those that were told nothing. */
export function readSessionLogs(storage: Storage, { limit = DEFAULT_SESSIONS }: SessionLogInput): SessionLog[] {
  const memories = new Map<string, Injection["memory"]>();
  const describe = ({ at_ms, in_context, ...row }: InjectionRow): Injection => {
    if (!memories.has(row.id)) memories.set(row.id, memoryNamed(storage, row.id));
    return { ...row, memory: memories.get(row.id) ?? null, at: isoTime(at_ms), in_context: in_context > 0 };
  };
  return withState(storage, (state) => {
    const sessions = state.all<SessionRow>(
      `SELECT agent, session, nullif(max(branch), '') AS branch, max(ms) AS seen_ms
       FROM (SELECT agent, session, branch, seen_ms AS ms FROM sessions WHERE seen_ms > 0
             UNION ALL SELECT agent, session, '', at_ms FROM injections)
       GROUP BY agent, session ORDER BY seen_ms DESC LIMIT ?`,
      limit,
    );
    return sessions.map(({ seen_ms, ...session }) => {
      const rows = state.all<InjectionRow>(
        `SELECT memory_id AS id, occasion AS why, nullif(path, '') AS file, nullif(subagent, '') AS subagent, at_ms, in_context
         FROM injections WHERE session = ? AND agent = ? ORDER BY rowid DESC LIMIT ${MOST_INJECTIONS}`,
        session.session,
        session.agent,
      );
      return { ...session, last_seen: isoTime(seen_ms), injections: rows.reverse().map(describe) };
    });
  });
}

export function readCaptureStatus(storage: Storage, here: Surroundings): CaptureStatus {
  const reports = inspectClients(setupContext(here));
  const { clients: tallies, waiting, gaps, warnings } = readCaptureHealth(storage, here, reports);
  const clients = withState(storage, (state) =>
    reports.map((report) => {
      const { seen = 0, kept = 0, excluded = 0, failed = 0 } = tallies.find(({ agent }) => agent === report.name) ?? {};
      const seenMs = new Sessions(state).lastSeenMs(report.name);
      return { ...report, seen, kept, excluded, failed, last_seen: seenMs ? isoTime(seenMs) : null };
    }),
  );
  return { clients, waiting, gaps, warnings };
}
