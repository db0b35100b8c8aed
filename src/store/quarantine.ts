// Outside changes as the ledger records them, and the folder where their files wait.
import { lstatSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { ifPresent, syncDirectory } from "../ledger/durable.ts";
import { sha256Hex } from "../ledger/hash.ts";
import type { RowDraft } from "../ledger/row.ts";
import { CHANGE_ID, type ChangeReason, type ChangeStatus, type Kind, OWNER } from "../model/vocabulary.ts";
import { PRIVATE_FOLDER } from "./home.ts";
import type { Table } from "./migrate.ts";
import { obstacleTo } from "./paths.ts";
import type { Database } from "./sqlite.ts";

export const QUARANTINE_OP = "review.quarantine";
export const RESOLVE_OP = "review.resolve";
export const QUARANTINE = "conflicts/quarantine";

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
  /** Of the bytes that were found, and of those that the ledger had. */
  hash: string | null;
  expected: string | null;
  at_ms: number;
  status: ChangeStatus;
  resolved_seq: number | null;
  /** Hashes of the operation id that resolved it, and of what that asked for. */
  operation: string | null;
  request: string | null;
}

/** What a commit does to quarantine. It is part of the intent, so recovery does the same. */
export interface QuarantineWork {
  detach: { from: string; change_id: string; name: string }[];
  erase: string[];
}

/** For a memory whose file has changed, and has not been captured yet. */
export const withheldRemedy = (id: string): string =>
  `\`kedge review adopt ${id}\` shows the change and adopts it, and \`kedge undo ${id}\` puts the recorded text back.`;

export const folderOf = (changeId: string): string => `${QUARANTINE}/${changeId}`;

/** The same for a look as for the capture after it, and never the same for two captures. */
export function nextChangeId(db: Database, source: string): string {
  const last = db.get<{ seq: number | null }>("SELECT max(seq) AS seq FROM reviews WHERE source = ?", source);
  return `chg-${sha256Hex(`${source} ${last?.seq}`).slice(0, 16)}`;
}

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

/** Where a change's file lies, if it had one and that is still there. */
export function capturedPath(root: string, changeId: string): string | undefined {
  const folder = folderOf(changeId);
  const names =
    !CHANGE_ID.test(changeId) || obstacleTo(root, folder)
      ? []
      : (ifPresent(() => readdirSync(join(root, folder))) ?? []);
  const name = names.sort().find((one) => one.endsWith(".q"));
  return name && `${folder}/${name}`;
}

/** It only unlinks, so whatever a captured link leads to, or shares an inode with, is spared. */
export function eraseCaptured(root: string, changeId: string): void {
  if (!CHANGE_ID.test(changeId) || obstacleTo(root, QUARANTINE)) return;
  rmSync(join(root, folderOf(changeId)), { recursive: true, force: true });
  ifPresent(() => syncDirectory(join(root, QUARANTINE)));
}

/** A rename keeps the inode, so what an editor still writes through an open handle is kept too. It can be repeated. */
export function applyToQuarantine(root: string, { detach, erase }: QuarantineWork): void {
  const changed = new Set<string>();
  for (const { from, change_id, name } of detach) {
    const [source, folder] = [join(root, from), join(root, folderOf(change_id))];
    if (obstacleTo(root, dirname(from)) || obstacleTo(root, folderOf(change_id))) continue;
    if (capturedPath(root, change_id) || !lstatSync(source, { throwIfNoEntry: false })) continue;
    mkdirSync(folder, PRIVATE_FOLDER);
    // The suffix keeps other tools from taking it for a memory.
    ifPresent(() => renameSync(source, join(folder, `${name}.q`)));
    for (const one of [folder, dirname(folder), join(root, "conflicts"), dirname(source)]) changed.add(one);
  }
  for (const folder of changed) syncDirectory(folder);
  for (const changeId of erase) eraseCaptured(root, changeId);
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
