// The catalog's sum of the owner's `memory.pin` rows. Only a ledger row pins, so no file, import or hub can.
import type { RowDraft } from "../../ledger/row.ts";
import { OWNER } from "../../model/vocabulary.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import type { Table } from "../../platform/sqlite/migrate.ts";

export const PIN_OP = "memory.pin";

export const PINS: Table = {
  name: "pins",
  columns: ["id TEXT PRIMARY KEY", "version TEXT", "at_ms INTEGER"],
  withoutRowid: true,
};

export interface Pin {
  id: string;
  /** What the owner pinned: the hash of a stored memory's file, or git's id of a published one. Null once unpinned. */
  version: string | null;
  at_ms: number;
}

export const pinRow = (id: string, version: Pin["version"], actor: string = OWNER): RowDraft => ({
  ...{ actor, op: PIN_OP, path: "", content_sha256: "" },
  extra: { id, version },
});

export function recordPin(db: Database, atMs: number, { extra: { id, version } }: RowDraft): void {
  db.run("INSERT OR REPLACE INTO pins VALUES (?, ?, ?)", String(id), version ? String(version) : null, atMs);
}
