// The catalog's table of transcripts: how `session.*` ledger rows fill it, and the queries on it.
import type { RowDraft } from "../../ledger/row.ts";
import { DAY_MS } from "../../model/dates.ts";
import { KedgeError } from "../../model/errors.ts";
import { TRANSCRIPT_ID, type TranscriptClass } from "../../model/vocabulary.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import type { Table } from "../../platform/sqlite/migrate.ts";
import { sessionIdOf } from "./session-frames.ts";

/** What the ledger says of a transcript. */
export interface TranscriptEntry {
  id: string;
  /** Where its turns lie while it is open. */
  path: string;
  actor: string;
  /** The client's session that it records, if hooks write it. */
  session: string | null;
  classification: TranscriptClass;
  retention_days: number;
  started_ms: number;
  ended_ms: number | null;
  purged_ms: number | null;
  /** The hash of its turns before compression, once it has ended. */
  hash: string | null;
  turns: number;
  /** While it is open: the size that its file had with that many turns, which spares an append the count. */
  bytes: number;
}

export const TRANSCRIPTS: Table = {
  name: "transcripts",
  columns: [
    // Ids are file names, and some file systems ignore case.
    "id TEXT PRIMARY KEY COLLATE NOCASE",
    ...["path", "actor", "session", "classification", "hash"].map((name) => `${name} TEXT`),
    ...["retention_days", "started_ms", "ended_ms", "purged_ms", "turns", "bytes"].map((name) => `${name} INTEGER`),
  ],
  indexes: { transcripts_open: "(actor, session) WHERE ended_ms IS NULL" },
};

/** Accepted rows may be another tool's, so one that names a file outside the format's place is left out. */
export function recordTranscriptRow(db: Database, atMs: number, { op, path, actor, extra }: RowDraft): void {
  const id = String(extra.session_id);
  const timeOf = (field: string): number => Date.parse(String(extra[field])) || atMs;
  if (op === "session.start") {
    if (!TRANSCRIPT_ID.test(id) || sessionIdOf(path) !== id || !/^sessions\/[\d-]+\/.*\.binlog$/.test(path)) return;
    db.run(
      `INSERT OR IGNORE INTO transcripts (id, path, actor, session, classification, retention_days, started_ms, turns, bytes)
       VALUES (?, ?, ?, ?, ?, ?, ?, 0, 0)`,
      ...[id, path, actor, typeof extra.client_session === "string" ? extra.client_session : null],
      ...[String(extra.classification), Number(extra.retention_days), timeOf("started_at")],
    );
  } else if (op === "session.end") {
    const sql = "UPDATE transcripts SET ended_ms = ?, turns = ?, hash = ? WHERE id = ? AND ended_ms IS NULL";
    db.run(sql, timeOf("ended_at"), Number(extra.turns_count), String(extra.binlog_hash), id);
  } else if (op === "session.purged") {
    db.run("UPDATE transcripts SET purged_ms = ?, ended_ms = coalesce(ended_ms, ?) WHERE id = ?", atMs, atMs, id);
  }
}

/** The catalog's queries about transcripts. */
export class TranscriptRows {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  #where(condition: string, ...values: unknown[]): TranscriptEntry[] {
    return this.#db.all(`SELECT * FROM transcripts WHERE ${condition}`, ...values);
  }

  /** The transcripts of one actor, or of all, newest first. */
  list(actor?: string): TranscriptEntry[] {
    return this.#where("actor = coalesce(?, actor) ORDER BY started_ms DESC, rowid DESC", actor ?? null);
  }

  isEmpty(): boolean {
    return this.#where("1 LIMIT 1").length === 0;
  }

  byId(id: string): TranscriptEntry | undefined {
    return this.#where("id = ?", id)[0];
  }

  /** The open transcript of a client's session. */
  ofSession(agent: string, session: string): TranscriptEntry | undefined {
    return this.#where("actor = ? AND session = ? AND ended_ms IS NULL", agent, session)[0];
  }

  /** The open transcripts that hooks are writing. */
  ofOpenSessions(): TranscriptEntry[] {
    return this.#where("ended_ms IS NULL AND session IS NOT NULL");
  }

  ended(): TranscriptEntry[] {
    return this.#where("ended_ms IS NOT NULL");
  }

  /** The transcripts that are not purged, in the order of their ids. */
  kept(): TranscriptEntry[] {
    return this.#where("purged_ms IS NULL ORDER BY id");
  }

  /** The unpurged transcripts older than `days`, or without that, than their own retention. Oldest first. */
  pastRetention(days?: number): TranscriptEntry[] {
    const isDue = "purged_ms IS NULL AND started_ms + coalesce(?, retention_days) * ? <= ? ORDER BY started_ms";
    return this.#where(isDue, days ?? null, DAY_MS, Date.now());
  }
}

export function noSuchTranscript(id: string): KedgeError {
  const remedy = "See `kedge transcript list`, or begin it with `kedge transcript start`.";
  return new KedgeError("NOT_FOUND", `No transcript ${id} has been started.`, remedy);
}
