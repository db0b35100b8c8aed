// Reports for the page on what was injected into each recent session.
import type { SessionId } from "../../capture/sessions/sessions.ts";
import { isoTime } from "../../model/dates.ts";
import type { SessionReportInput } from "../../model/schemas/browse.ts";
import type { Memory } from "../../model/schemas/memory.ts";
import { shorten } from "../../model/text.ts";
import type { Status } from "../../model/vocabulary.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import {
  isRestricted,
  type MemoryEntry,
  parseMemory,
  rowsAbout,
  type StoreEngine,
  textHash,
} from "../../store/index.ts";
import { withState } from "../capture.ts";

const DEFAULT_SESSIONS = 20;
const MOST_INJECTIONS = 200;
const REVISION_CHARS = 800;

export interface Injection {
  /** A memory's id, or the name of a passage from the project's own documents. */
  id: string;
  /** The memory as it is now; null for such a passage, and for a personal or published memory. */
  memory: { status: Status; is_revised: boolean } | null;
  /**
   * The `line` that was injected. Where the log has none, as for a reply or an entry of version 0.1.0, it is the
   * `revision` that the memory had then, or else the reason why there is no text.
   */
  told: { as: "line" | "revision"; text: string } | { as: "purged" | "restricted" | "unknown"; text?: never };
  at: string;
  /** `reply` is an answer from Kedge's tools, which the agent asked for. */
  why: "session-start" | "subagent-start" | "prompt" | "file" | "error" | "guard" | "reply";
  /** The file that the agent had opened, when that is why. */
  file: string | null;
  /** The words of the prompt or the error that it has too. Empty where those are not why, or were not logged. */
  words: string[];
  subagent: string | null;
  /** False once the context was compacted, or the memory retracted. */
  in_context: boolean;
}

export interface SessionSummary extends SessionId {
  branch: string | null;
  last_seen: string;
  /** How many injections its log has. */
  injected: number;
}

export interface SessionPage {
  /** The latest first, including those into which nothing was injected. */
  sessions: SessionSummary[];
  next: number | null;
}

export interface SessionReport extends SessionSummary {
  /** The latest 200, oldest first. */
  injections: Injection[];
}

type SessionRow = Omit<SessionSummary, "last_seen"> & { seen_ms: number };
type InjectionRow = Pick<Injection, "id" | "why" | "file" | "subagent"> &
  Record<"line" | "text_hash" | "words", string> &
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

function summaries(state: Database, clauses: string, ...values: unknown[]): SessionSummary[] {
  const sql = `SELECT agent, session, nullif(max(branch), '') AS branch, max(ms) AS seen_ms, sum(told) AS injected
    FROM (SELECT agent, session, branch, seen_ms AS ms, 0 AS told FROM sessions WHERE seen_ms > 0
          UNION ALL SELECT agent, session, '', at_ms, 1 FROM injections) ${clauses}`;
  return state.all<SessionRow>(sql, ...values).map(({ seen_ms, ...row }) => ({ ...row, last_seen: isoTime(seen_ms) }));
}

/** `cursor` is the `next` of the page before. */
export function listSessions(
  engine: StoreEngine,
  { limit = DEFAULT_SESSIONS, cursor = 0 }: SessionReportInput,
): SessionPage {
  const page = "GROUP BY agent, session ORDER BY seen_ms DESC, agent, session LIMIT ? OFFSET ?";
  const found = withState(engine, (state) => summaries(state, page, limit + 1, cursor));
  return { sessions: found.slice(0, limit), next: found.length > limit ? cursor + limit : null };
}

/** Null for a session that no hook has seen, or that is too old to be known. */
export function readSessionReport(engine: StoreEngine, { agent, session }: SessionId): SessionReport | null {
  const toldOf = (entry: MemoryEntry | undefined, line: string, hash: string): Injection["told"] => {
    if (entry?.purged) return { as: "purged" };
    if (line) return { as: "line", text: line };
    return entry ? revisionWith(engine, entry, hash) : { as: "unknown" };
  };
  const describe = ({ at_ms, in_context, line, text_hash, words, ...row }: InjectionRow): Injection => {
    const entry = engine.catalog.memoryById(row.id);
    const is_revised = !entry?.purged && entry?.text_hash !== text_hash;
    return {
      ...row,
      memory: entry ? { status: entry.status, is_revised } : null,
      told: toldOf(entry, line, text_hash),
      words: words ? words.split(" ") : [],
      at: isoTime(at_ms),
      in_context: in_context > 0,
    };
  };
  return withState(engine, (state) => {
    const [summary] = summaries(state, "WHERE agent = ? AND session = ? GROUP BY agent", agent, session);
    const rows = state.all<InjectionRow>(
      `SELECT memory_id AS id, occasion AS why, nullif(path, '') AS file, nullif(subagent, '') AS subagent,
         line, words, text_hash, at_ms, in_context
       FROM injections WHERE session = ? AND agent = ? ORDER BY rowid DESC LIMIT ${MOST_INJECTIONS}`,
      session,
      agent,
    );
    return summary ? { ...summary, injections: rows.reverse().map(describe) } : null;
  });
}
