import { sha256Hex } from "../ledger/hash.ts";
import { findRow } from "../ledger/lookup.ts";
import { MOVES } from "../ledger/row.ts";
import { isoTime } from "../model/dates.ts";
import { KedgeError } from "../model/errors.ts";
import type { Memory } from "../model/schemas.ts";
import type { FileEntry, MemoryEntry } from "./catalog.ts";
import { IRREGULAR, readStoreFile } from "./files.ts";
import { parseMemory, purgeMarker } from "./memory-file.ts";
import { isRestricted, unseal } from "./restricted.ts";
import type { Scope } from "./scope.ts";
import type { Storage } from "./storage.ts";
import { readWitness } from "./witness.ts";

type Vouched = { content: Buffer; doubt?: undefined } | { content?: undefined; doubt: string };

/** The index is only a cache, so the row itself must say that this path holds this hash. */
export function isOnLedger(root: string, { segment, offset, seq, path, hash }: FileEntry): boolean {
  const row = findRow(root, { seq, segment, offset });
  if (!row) return false;
  const { op, content_sha256, extra } = row;
  const isPurge = op === "delete" && extra.mode === "purge";
  if ((isPurge ? sha256Hex(purgeMarker(content_sha256, seq)) : content_sha256) !== hash) return false;
  return (MOVES.includes(op) ? extra.to : row.path) === path;
}

/** A commit changes files before the index, so for a moment a file can be a revision ahead of its entry. */
export function isBeingWritten(storage: Storage): boolean {
  const now = readWitness(storage.site.witness);
  return now !== undefined && !now.fault && (now.intent !== undefined || now.tip.seq > storage.witness.tip.seq);
}

/** A file's bytes if the ledger explains them, or else the reason to withhold it. */
export function vouch(storage: Storage, entry: FileEntry): Vouched {
  const { root } = storage.site;
  if (entry.change_id)
    return { doubt: `its file was changed outside Kedge, and waits for review as ${entry.change_id}` };
  if (entry.foreign_seq !== null) return { doubt: `row ${entry.foreign_seq}, which Kedge did not write, changed it` };
  if (!isOnLedger(root, entry)) return { doubt: `its row on the ledger (${entry.seq}) is damaged` };
  const found = readStoreFile(root, entry.path);
  if (found && found !== IRREGULAR && sha256Hex(found) === entry.hash) return { content: found };
  const recorded = isBeingWritten(storage) ? storage.revisions.read(entry.hash) : undefined;
  if (recorded) return { content: recorded };
  if (found === IRREGULAR) return { doubt: "its file was replaced by something that is not a readable, plain file" };
  return { doubt: found ? "its file was edited outside Kedge" : "its file was deleted outside Kedge" };
}

/** The memory, if it may be served unasked. A restricted one never may. */
export function vouchedMemory(storage: Storage, entry: MemoryEntry): Memory | undefined {
  const { content } = vouch(storage, entry);
  const memory = content && parseMemory(content);
  return memory && !isRestricted(memory) ? memory : undefined;
}

/** The memory as Kedge last wrote it, whatever has happened to its file since. */
export function recordedMemory(storage: Storage, entry: MemoryEntry): Memory {
  if (entry.purged) throw purgedError(entry.id);
  const content = storage.contentOf(entry.hash, entry.path);
  const memory = content && parseMemory(content);
  if (memory) return unseal(storage, memory);
  const remedy = `Restore the store from a backup, or run \`kedge forget ${entry.id}\`.`;
  throw new KedgeError("STORE_DAMAGED", `The text of ${entry.id} is in neither its file nor the revisions.`, remedy);
}

/** All that is known of a memory whose text is in neither its file nor the revisions. */
export function lostMemory({ id, kind, created_ms }: MemoryEntry): Memory {
  const at = isoTime(created_ms);
  const labels = { agent: "owner", origin: "owner", audience: "project", sync_class: "private" } as const;
  return {
    id,
    kind,
    rev: "",
    parents: [],
    title: "",
    body: "",
    tags: [],
    anchors: [],
    created_at: at,
    updated_at: at,
    status: "quarantined",
    ...labels,
  };
}

export const purgedError = (id: string): KedgeError =>
  new KedgeError("PURGED", `${id} was purged, and its text is gone for good.`, "Save a new memory instead.");

/** Naming an id is as explicit as asking gets, so only isolation hides one. */
export function findMemory(storage: Storage, scope: Scope, id: string): MemoryEntry {
  const [entry] = storage.catalog.memories({ ...scope, acrossAgents: true }, "m.id = ?", id);
  if (entry) return entry;
  throw new KedgeError(
    "NOT_FOUND",
    `There is no memory ${id}.`,
    "Find its id with `kedge recall` or `kedge list --all`.",
  );
}
