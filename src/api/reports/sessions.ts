// Reports for the page on what was injected into each recent session, and on what was captured from each client.
import type { CaptureHealth } from "../../capture/sessions/capture-health.ts";
import { Sessions } from "../../capture/sessions/sessions.ts";
import { isoTime } from "../../model/dates.ts";
import type { SessionReportInput } from "../../model/schemas/browse.ts";
import type { Memory } from "../../model/schemas/memory.ts";
import { shorten } from "../../model/text.ts";
import type { Kind, Status } from "../../model/vocabulary.ts";
import { type ClientReport, tryClients } from "../../setup/inspect.ts";
import {
  isRestricted,
  type MemoryEntry,
  parseMemory,
  rowsAbout,
  type StoreEngine,
  textHash,
} from "../../store/index.ts";
import { readCaptureHealth, withState } from "../capture.ts";
import type { Environment } from "../locate.ts";
import { setupContext } from "../project.ts";

const DEFAULT_SESSIONS = 20;
const MOST_INJECTIONS = 200;
const REVISION_CHARS = 800;

export interface Injection {
  /** A memory's id, or the name of a passage from the project's own documents. */
  id: string;
  /** The memory as it is now; null for such a passage. */
  memory: { kind: Kind; status: Status; is_revised: boolean } | null;
  /**
   * The `line` that was injected. Where the log has none, as for a reply or an entry of version 0.1.0, it is the
   * `revision` that the memory had then, or else the reason why there is no text.
   */
  told: { as: "line" | "revision"; text: string } | { as: "purged" | "restricted" | "unknown"; text?: never };
  at: string;
  /** `reply` is an answer from Kedge's tools, which the agent asked for. */
  why: "session-start" | "subagent-start" | "prompt" | "file" | "error" | "reply";
  /** The file that the agent had opened, when that is why. */
  file: string | null;
  subagent: string | null;
  /** False once the context was compacted, or the memory retracted. */
  in_context: boolean;
}

export interface SessionReport {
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

type SessionRow = Pick<SessionReport, "agent" | "session" | "branch"> & { seen_ms: number };
type InjectionRow = Pick<Injection, "id" | "why" | "file" | "subagent"> &
  Record<"line" | "text_hash", string> &
  Record<"at_ms" | "in_context", number>;

function revisionWith(engine: StoreEngine, entry: MemoryEntry, hash: string): Injection["told"] {
  const read = (fileHash: string): Memory | undefined => {
    const content = engine.contentOf(fileHash, entry.path);
    return content && parseMemory(content);
  };
  const latest = read(entry.hash);
  if (latest && isRestricted(latest)) return { as: "restricted" };
  const revisions =
    entry.text_hash === hash ? [latest] : rowsAbout(engine, entry).map(({ row }) => read(row.content_sha256));
  const body = revisions.find((memory) => memory && textHash(memory.body) === hash)?.body;
  return body ? { as: "revision", text: shorten(body, REVISION_CHARS) } : { as: "unknown" };
}

/** The latest sessions first, including those into which nothing was injected. */
export function readSessionReports(
  engine: StoreEngine,
  { limit = DEFAULT_SESSIONS }: SessionReportInput,
): SessionReport[] {
  const revisions = new Map<string, Injection["told"]>();
  const toldOf = (entry: MemoryEntry | undefined, line: string, hash: string): Injection["told"] => {
    if (entry?.purged) return { as: "purged" };
    if (line) return { as: "line", text: line };
    if (!entry) return { as: "unknown" };
    const told = revisions.get(entry.id + hash) ?? revisionWith(engine, entry, hash);
    revisions.set(entry.id + hash, told);
    return told;
  };
  const describe = ({ at_ms, in_context, line, text_hash, ...row }: InjectionRow): Injection => {
    const entry = engine.catalog.memoryById(row.id);
    const is_revised = !entry?.purged && entry?.text_hash !== text_hash;
    const memory = entry ? { kind: entry.kind, status: entry.status, is_revised } : null;
    return { ...row, memory, told: toldOf(entry, line, text_hash), at: isoTime(at_ms), in_context: in_context > 0 };
  };
  return withState(engine, (state) => {
    const sessions = state.all<SessionRow>(
      `SELECT agent, session, nullif(max(branch), '') AS branch, max(ms) AS seen_ms
       FROM (SELECT agent, session, branch, seen_ms AS ms FROM sessions WHERE seen_ms > 0
             UNION ALL SELECT agent, session, '', at_ms FROM injections)
       GROUP BY agent, session ORDER BY seen_ms DESC LIMIT ?`,
      limit,
    );
    return sessions.map(({ seen_ms, ...session }) => {
      const rows = state.all<InjectionRow>(
        `SELECT memory_id AS id, occasion AS why, nullif(path, '') AS file, nullif(subagent, '') AS subagent,
           line, text_hash, at_ms, in_context
         FROM injections WHERE session = ? AND agent = ? ORDER BY rowid DESC LIMIT ${MOST_INJECTIONS}`,
        session.session,
        session.agent,
      );
      return { ...session, last_seen: isoTime(seen_ms), injections: rows.reverse().map(describe) };
    });
  });
}

export async function readCaptureStatus(engine: StoreEngine, here: Environment): Promise<CaptureStatus> {
  const reports = await tryClients(setupContext(here));
  const { clients: tallies, waiting, gaps, warnings } = readCaptureHealth(engine, here, reports);
  const clients = withState(engine, (state) =>
    reports.map((report) => {
      const { seen = 0, kept = 0, excluded = 0, failed = 0 } = tallies.find(({ agent }) => agent === report.name) ?? {};
      const seenMs = new Sessions(state).lastSeenMs(report.name);
      return { ...report, seen, kept, excluded, failed, last_seen: seenMs ? isoTime(seenMs) : null };
    }),
  );
  return { clients, waiting, gaps, warnings };
}
