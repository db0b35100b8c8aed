import type { RowDraft } from "../../ledger/row.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import type { Table } from "../../platform/sqlite/migrate.ts";

export const APPLIED_OP = "dream.proposal_applied";
export const UNDONE_OP = "dream.proposal_undone";

const DIFF_PATH = /^dreams\/\w+\/diff\.json$/;

/** What the ledger says of a finished dream. */
export interface DreamEntry {
  dream_id: string;
  at_ms: number;
  /** Its file of proposals. */
  path: string;
  hash: string;
}

export const DREAM_TABLES: Table[] = [
  { name: "dreams", columns: ["seq INTEGER PRIMARY KEY", "dream_id TEXT", "at_ms INTEGER", "path TEXT", "hash TEXT"] },
  {
    name: "proposals",
    columns: ["dream_id TEXT", "proposal_id TEXT", "paths TEXT", "undone INTEGER"],
    constraints: ["PRIMARY KEY (dream_id, proposal_id)"],
    withoutRowid: true,
  },
];

/** Applies a `dream.*` row to the catalog. Another tool's dream states no hash for its proposals, and is left out. */
export function recordDreamRow(db: Database, seq: number, atMs: number, { op, extra }: RowDraft): void {
  const [dream, proposal, path] = [extra.dream_id, extra.proposal_id, extra.diff_path].map(String);
  if (op === "dream.complete" && typeof extra.diff_sha256 === "string" && DIFF_PATH.test(path ?? "")) {
    db.run("INSERT OR REPLACE INTO dreams VALUES (?, ?, ?, ?, ?)", seq, dream, atMs, path, extra.diff_sha256);
  } else if (op === APPLIED_OP) {
    db.run(
      "INSERT OR REPLACE INTO proposals VALUES (?, ?, ?, 0)",
      dream,
      proposal,
      JSON.stringify(extra.affected_paths ?? []),
    );
  } else if (op === UNDONE_OP) {
    db.run("UPDATE proposals SET undone = 1 WHERE dream_id = ? AND proposal_id = ?", dream, proposal);
  }
}

/** The catalog's queries about dreams. */
export class DreamRows {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  all(): DreamEntry[] {
    return this.#db.all("SELECT * FROM dreams");
  }

  /** The dream with this id, or else the latest. */
  find(id?: string): DreamEntry | undefined {
    return this.#db.get("SELECT * FROM dreams WHERE dream_id = coalesce(?, dream_id) ORDER BY seq DESC", id ?? null);
  }

  hasFile(path: string): boolean {
    return !!this.#db.get("SELECT 1 FROM dreams WHERE path = ?", path);
  }

  withUndoneProposals(): DreamEntry[] {
    return this.#db.all("SELECT * FROM dreams WHERE dream_id IN (SELECT dream_id FROM proposals WHERE undone)");
  }

  /** The proposals of a dream that were ever applied. */
  appliedProposals(dreamId: string): Map<string, "applied" | "undone"> {
    const sql = "SELECT proposal_id, undone FROM proposals WHERE dream_id = ?";
    const rows = this.#db.all<{ proposal_id: string; undone: number }>(sql, dreamId);
    return new Map(rows.map(({ proposal_id, undone }) => [proposal_id, undone ? "undone" : "applied"]));
  }

  /** What was applied and not undone, of the dream or the proposal with this id. */
  proposalsInForce(id: string): { dream_id: string; proposal_id: string; paths: string[] }[] {
    const sql = "SELECT dream_id, proposal_id, paths FROM proposals WHERE NOT undone AND ? IN (dream_id, proposal_id)";
    const rows = this.#db.all<{ dream_id: string; proposal_id: string; paths: string }>(sql, id);
    return rows.map((row) => ({ ...row, paths: JSON.parse(row.paths) }));
  }
}
