import { findRow } from "../ledger/lookup.ts";
import type { RowDraft } from "../ledger/row.ts";
import { isoTime } from "../model/dates.ts";
import { KedgeError } from "../model/errors.ts";
import type { Memory } from "../model/schemas.ts";
import type { MemoryEntry } from "./catalog.ts";
import { parseMemory } from "./memory-file.ts";
import { unseal } from "./restricted.ts";
import type { Storage } from "./storage.ts";

export interface Change {
  seq: number;
  at: string;
  actor: string;
  action: "created" | "edited" | "superseded" | "forgotten" | "purged" | "restored" | "moved";
  /** The hash of the memory's file after the change. */
  hash: string;
  /** The memory after the change; absent if the change wrote no revision, or that revision is lost. */
  memory?: Memory | undefined;
  reason?: string | undefined;
  /** The row that this one reversed. */
  undoes?: number | undefined;
}

/** The ledger's own rows about a memory, oldest first. */
export function rowsAbout(storage: Storage, entry: MemoryEntry): { seq: number; at_ms: number; row: RowDraft }[] {
  return storage.catalog.changes(entry.doc).map(({ seq, segment, offset, at_ms }) => {
    const row = findRow(storage.site.root, { seq, segment, offset });
    if (row) return { seq, at_ms, row };
    throw new KedgeError("LEDGER_DAMAGED", `Row ${seq} of the ledger cannot be read.`, "Run `kedge verify`.");
  });
}

/** Every change to a memory, oldest first. */
export function readHistory(storage: Storage, entry: MemoryEntry): Change[] {
  const history: Change[] = [];
  for (const { seq, at_ms, row } of rowsAbout(storage, entry)) {
    const { op, actor, content_sha256: hash, extra } = row;
    const content = op === "put" && !entry.purged ? storage.contentOf(hash, entry.path) : undefined;
    const stored = content && parseMemory(content);
    const memory = stored && unseal(storage, stored);
    const undoes = typeof extra.undoes === "number" ? extra.undoes : undefined;
    let action: Change["action"] = history.length === 0 ? "created" : "edited";
    if (op === "move") action = "moved";
    else if (op === "delete") action = extra.mode === "purge" ? "purged" : "forgotten";
    else if (undoes !== undefined || history.at(-1)?.action === "forgotten") action = "restored";
    else if (memory?.status === "superseded") action = "superseded";
    const reason = typeof extra.reason === "string" && extra.reason ? extra.reason : undefined;
    history.push({ seq, at: isoTime(at_ms), actor, action, hash, memory, reason, undoes });
  }
  return history;
}
