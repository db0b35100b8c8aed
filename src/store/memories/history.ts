import { findRow } from "../../ledger/lookup.ts";
import type { Row } from "../../ledger/row.ts";
import { isoTime } from "../../model/dates.ts";
import { KedgeError } from "../../model/errors.ts";
import type { Memory } from "../../model/schemas/memory.ts";
import type { MemoryEntry } from "../db/catalog.ts";
import type { EngineParts } from "../write/engine-parts.ts";
import { parseMemory } from "./memory-file.ts";
import { unseal } from "./restricted.ts";

/** The `undoes` of a row that puts a memory back and reverses none of its own changes. No row has this seq. */
export const NO_ROW = 0;

export interface HistoryEntry {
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
  /** The outside change that it resolved. */
  change_id?: string | undefined;
  /** The revision is the owner's own edit of the file, adopted in a review. */
  outside_edit?: true | undefined;
  /** The hash of the earlier revision that it brought forward. */
  restored_from?: string | undefined;
  /** The transcript that was being written, and its turns that led to the change, while they are kept. */
  session_id?: string | undefined;
  turns?: { from: number; to: number } | undefined;
  /** The proposal that it applied. */
  dream_id?: string | undefined;
  proposal_id?: string | undefined;
}

/** The ledger's own rows about a memory, oldest first. */
export function rowsAbout(engine: EngineParts, entry: MemoryEntry): { seq: number; at_ms: number; row: Row }[] {
  return engine.catalog.changes(entry.doc).map(({ seq, segment, offset, at_ms }) => {
    const row = findRow(engine.storePaths.root, { seq, segment, offset });
    if (row) return { seq, at_ms, row };
    throw new KedgeError("LEDGER_DAMAGED", `Row ${seq} of the ledger cannot be read.`, "Run `kedge verify`.");
  });
}

/** A memory as it was first saved. Undefined if that is lost: unlike `readHistory`, this refuses nothing. */
export function firstRevision(engine: EngineParts, { doc, path }: MemoryEntry): Memory | undefined {
  const [first] = engine.catalog.changes(doc);
  const row = first && findRow(engine.storePaths.root, first);
  const content = row && engine.contentOf(row.content_sha256, path);
  return content && parseMemory(content);
}

const textOf = (value: unknown): string | undefined => (typeof value === "string" && value) || undefined;

/** Every change to a memory, oldest first. */
export function readHistory(engine: EngineParts, entry: MemoryEntry): HistoryEntry[] {
  const history: HistoryEntry[] = [];
  for (const { seq, at_ms, row } of rowsAbout(engine, entry)) {
    const { op, actor, content_sha256: hash, extra } = row;
    const content = op === "put" && !entry.purged ? engine.contentOf(hash, entry.path) : undefined;
    const stored = content && parseMemory(content);
    const memory = stored && unseal(engine, stored);
    const undoes = typeof extra.undoes === "number" ? extra.undoes : undefined;
    let action: HistoryEntry["action"] = history.length === 0 ? "created" : "edited";
    if (op === "move") action = "moved";
    else if (op === "delete") action = extra.mode === "purge" ? "purged" : "forgotten";
    else if (undoes !== undefined || history.at(-1)?.action === "forgotten") action = "restored";
    else if (memory?.status === "superseded") action = "superseded";
    const [reason, change_id, restored_from] = [extra.reason, extra.change_id, extra.restored_from].map(textOf);
    const review = change_id && { change_id, restored_from, outside_edit: extra.outside_edit === true || undefined };
    const [session_id, dream_id, proposal_id] = [extra.session_id, extra.dream_id, extra.proposal_id].map(textOf);
    const causes = { ...review, session_id, dream_id, proposal_id };
    history.push({ seq, at: isoTime(at_ms), actor, action, hash, memory, reason, undoes, ...causes });
  }
  return history;
}
