// Reads a memory only if its file matches the ledger, and otherwise says why it is withheld.
import { findRow } from "../../ledger/lookup.ts";
import { MOVES } from "../../ledger/row.ts";
import { isoTime } from "../../model/dates.ts";
import { KedgeError } from "../../model/errors.ts";
import type { Memory } from "../../model/schemas/memory.ts";
import { sha256Hex } from "../../platform/hash.ts";
import type { MemoryEntry } from "../db/catalog.ts";
import type { FileEntry } from "../db/file-rows.ts";
import type { StoreEngine } from "../engine.ts";
import { IRREGULAR, readStoreFile } from "../write/store-files.ts";
import { readWitness } from "../write/witness.ts";
import { parseMemory, purgeMarker } from "./memory-file.ts";
import { isRestricted, unseal } from "./restricted.ts";
import type { Scope } from "./scope.ts";
import { withoutSecrets } from "./scrub.ts";

type VerifiedFile = { content: Buffer; doubt?: undefined } | { content?: undefined; doubt: string };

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
export function isBeingWritten(engine: StoreEngine): boolean {
  const now = readWitness(engine.storePaths.witness);
  return now !== undefined && !now.fault && (now.intent !== undefined || now.tip.seq > engine.witness.tip.seq);
}

/** A file's bytes if the ledger or the integration branch explains them, or else the reason to withhold it. */
export function readVerified(engine: StoreEngine, entry: FileEntry | MemoryEntry): VerifiedFile {
  if ("published" in entry && entry.published) {
    const content = engine.catalog.published.content(entry.path);
    return content ? { content } : { doubt: "its published file has just changed" };
  }
  const { root } = engine.storePaths;
  if (entry.change_id)
    return { doubt: `its file was changed outside Kedge, and waits for review as ${entry.change_id}` };
  if (entry.foreign_seq !== null) return { doubt: `row ${entry.foreign_seq}, which Kedge did not write, changed it` };
  if (!isOnLedger(root, entry)) return { doubt: `its row on the ledger (${entry.seq}) is damaged` };
  const found = readStoreFile(root, entry.path);
  if (found && found !== IRREGULAR && sha256Hex(found) === entry.hash) return { content: found };
  const recorded = isBeingWritten(engine) ? engine.revisions.read(entry.hash) : undefined;
  if (recorded) return { content: recorded };
  if (found === IRREGULAR) return { doubt: "its file was replaced by something that is not a readable, plain file" };
  return { doubt: found ? "its file was edited outside Kedge" : "its file was deleted outside Kedge" };
}

/** The memory exactly as it is stored, for copying or comparing. Undefined if it is restricted or withheld. */
export function storedMemory(engine: StoreEngine, entry: MemoryEntry): Memory | undefined {
  const { content } = readVerified(engine, entry);
  const memory = content && parseMemory(content);
  return memory && !isRestricted(memory) ? memory : undefined;
}

/** A memory may have been saved before one of its secrets was known as one. The catalog marks those that hold none. */
export const safeToServe = (engine: StoreEngine, entry: MemoryEntry, memory: Memory): Memory =>
  entry.is_clean && engine.settings.redact.length === 0 ? memory : withoutSecrets(engine.redact, memory);

/** The memory, if it may be served unasked. */
export function verifiedMemory(engine: StoreEngine, entry: MemoryEntry): Memory | undefined {
  const memory = storedMemory(engine, entry);
  return memory && safeToServe(engine, entry, memory);
}

/** The memory as Kedge last wrote it, whatever has happened to its file since. */
export function recordedMemory(engine: StoreEngine, entry: MemoryEntry): Memory {
  if (entry.purged) throw purgedError(entry.id);
  const content = entry.published ? readVerified(engine, entry).content : engine.contentOf(entry.hash, entry.path);
  const memory = content && parseMemory(content);
  if (memory) return unseal(engine, memory);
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

/** Naming an id is an explicit request, so only the isolation of agents can hide it. A replaced copy comes last. */
export function entryById({ catalog }: StoreEngine, scope: Scope, id: string): MemoryEntry | undefined {
  const inView = (view: Scope["view"]) => catalog.memory({ ...scope, acrossAgents: true, view }, { id });
  return (scope.view === "served" && inView("served")) || inView("ledger");
}

export function findMemory(engine: StoreEngine, scope: Scope, id: string): MemoryEntry {
  const entry = entryById(engine, scope, id);
  if (entry) return entry;
  throw new KedgeError(
    "NOT_FOUND",
    `There is no memory ${id}.`,
    "Find its id with `kedge recall` or `kedge list --all`.",
  );
}
