// The ledger rows that quarantine and resolve a change made outside Kedge, and the catalog's table of them.

import type { RowDraft } from "../../ledger/row.ts";
import { type ChangeReason, type ChangeStatus, type Kind, OWNER } from "../../model/vocabulary.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import type { Table } from "../../platform/sqlite/migrate.ts";
import { folderOf } from "./quarantine-folder.ts";

export const QUARANTINE_OP = "review.quarantine";
export const RESOLVE_OP = "review.resolve";

export const REVIEWS: Table = {
  name: "reviews",
  columns: [
    "seq INTEGER PRIMARY KEY",
    "change_id TEXT",
    "source TEXT",
    "path TEXT",
    "id TEXT",
    "kind TEXT",
    "reason TEXT",
    "hash TEXT",
    "expected TEXT",
    "at_ms INTEGER",
    "status TEXT",
    "resolved_seq INTEGER",
    "operation TEXT",
    "request TEXT",
  ],
  indexes: {
    reviews_by_change: "(change_id)",
    reviews_by_source: "(source)",
    reviews_by_memory: "(id)",
    reviews_by_operation: "(operation) WHERE operation IS NOT NULL",
    reviews_pending: "(path) WHERE status = 'pending'",
  },
};

export interface ReviewEntry {
  /** The row that quarantined it. */
  seq: number;
  change_id: string;
  /** The hash of the path where it was found. A new file's name may hold any text, so no row has it. */
  source: string;
  /** Null for a new file. */
  path: string | null;
  /** The memory that it changed, or that it became. */
  id: string | null;
  /** The kind that a new file's folder suggests. */
  kind: Kind | null;
  reason: ChangeReason;
  /** The hashes of the bytes that were found, and of those that the ledger had. */
  hash: string | null;
  expected: string | null;
  at_ms: number;
  status: ChangeStatus;
  resolved_seq: number | null;
  /** Hashes of the operation id that resolved it, and of what that asked for. */
  operation: string | null;
  request: string | null;
}

/** The remedy for a memory whose file has changed, and has not been captured yet. */
export const withheldRemedy = (id: string): string =>
  `\`kedge review adopt ${id}\` shows the change and adopts it, and \`kedge undo ${id}\` puts the recorded text back.`;

export type Quarantined = Pick<ReviewEntry, "change_id" | "source" | "reason" | "hash" | "kind">;

/** `recorded` is what the ledger has at the path, unless the file is new. */
export function quarantineRow(
  { change_id, source, reason, hash, kind }: Quarantined,
  recorded: { path: string; hash: string; id: string | null } | undefined,
): RowDraft {
  const about: RowDraft["extra"] = recorded ? { id: recorded.id, before_sha256: recorded.hash } : { kind };
  const extra = { change_id, reason, source_sha256: source, ...about };
  return {
    actor: OWNER,
    op: QUARANTINE_OP,
    path: recorded?.path ?? folderOf(change_id),
    content_sha256: hash ?? "",
    extra,
  };
}

/** Closes what was waiting at `path`, because a later row has taken its place. */
export function closePending(db: Database, path: string, status: ChangeStatus, seq: number): void {
  db.run("UPDATE reviews SET status = ?, resolved_seq = ? WHERE path = ? AND status = 'pending'", status, seq, path);
}

export function recordQuarantine(db: Database, seq: number, atMs: number, row: RowDraft): void {
  const { change_id, source_sha256, id, kind, reason, before_sha256 } = row.extra;
  const path = before_sha256 ? row.path : null;
  if (path) closePending(db, path, "superseded", seq);
  db.run(
    `INSERT OR REPLACE INTO reviews (seq, change_id, source, path, id, kind, reason, hash, expected, at_ms, status)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 'pending')`,
    ...[seq, change_id, source_sha256, path, id, kind, reason, row.content_sha256 || null, before_sha256, atMs],
  );
  db.run("UPDATE files SET change_id = ? WHERE path = ?", change_id, path);
}

export function recordResolution(db: Database, seq: number, { extra }: RowDraft): void {
  db.run(
    "UPDATE reviews SET status = ?, resolved_seq = ?, id = ?, operation = ?, request = ? WHERE change_id = ?",
    ...[extra.outcome, seq, extra.id, extra.operation_sha256, extra.request_sha256, extra.change_id],
  );
  // No put follows where a file with no revision left was discarded.
  if (extra.outcome === "discarded") {
    const sql = "UPDATE files SET change_id = NULL WHERE path = (SELECT path FROM reviews WHERE change_id = ?)";
    db.run(sql, extra.change_id);
  }
}
