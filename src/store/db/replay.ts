// Builds the catalog from ledger rows, both after a commit and when it is behind or lost.

import { toMs } from "../../ledger/nanoseconds.ts";
import { isMutation, MOVES, PUTS, type RowDraft, tryParseRow } from "../../ledger/row.ts";
import type { Position } from "../../ledger/walk.ts";
import { walkLedger } from "../../ledger/walk.ts";
import { authorOf, nameWords } from "../../model/authors.ts";
import { includesGuard } from "../../model/guards.ts";
import { createRedactor } from "../../model/redaction/redact.ts";
import type { Memory } from "../../model/schemas/memory.ts";
import { isMemoryId } from "../../model/vocabulary.ts";
import { sha256Hex } from "../../platform/hash.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import { parseMemory, purgeMarker, textHash } from "../memories/memory-file.ts";
import { isRestricted, sealedTextHash } from "../memories/restricted.ts";
import { secretsInMemory } from "../memories/scrub.ts";
import { CHOICE_OP } from "../published/choices.ts";
import type { PublishedRows } from "../published/published-rows.ts";
import {
  closePending,
  QUARANTINE_OP,
  RESOLVE_OP,
  recordQuarantine,
  recordResolution,
} from "../quarantine/quarantine.ts";
import { recordTranscriptRow } from "../transcripts/transcript-rows.ts";
import { isForeign, type Witness } from "../write/witness.ts";
import type { Catalog, Progress } from "./catalog.ts";
import { recordDreamRow } from "./dream-rows.ts";
import type { IndexUpdater } from "./index-updater.ts";
import { PIN_OP, recordPin } from "./pin-rows.ts";

const BUILT_IN = createRedactor();
const NO_RULE = [undefined, undefined, undefined];

/** A row, and where and when it was written. */
interface PlacedRow extends Position {
  seq: number;
  atMs: number;
  row: RowDraft;
}

/** Applies rows to the catalog. A commit and a rebuild both go through here, so they cannot disagree. */
class Replay {
  readonly #db: Database;
  readonly #indexUpdaters: ReturnType<IndexUpdater["begin"]>[];
  readonly #published: PublishedRows;
  /** The ids that may be published too. Undefined where none is. */
  #touched: Set<string> | undefined;

  constructor(catalog: Catalog) {
    this.#db = catalog.db;
    this.#indexUpdaters = catalog.indexUpdaters.map((updater) => updater.begin(catalog.db));
    this.#published = catalog.published;
    if (this.#published.isUsed()) this.#touched = new Set();
  }

  apply(placed: PlacedRow, memory?: Memory): void {
    const { op, path, extra } = placed.row;
    if (isMemoryId(extra.id)) this.#touched?.add(extra.id);
    if (typeof extra.batch === "string" && isMemoryId(extra.id)) {
      const sql = "INSERT INTO batches VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET last_seq = excluded.last_seq";
      this.#db.run(sql, extra.batch, extra.id, op, placed.seq, placed.seq);
    }
    if (PUTS.includes(op)) this.#put(placed, memory);
    else if (MOVES.includes(op)) this.#move(placed, String(extra.to));
    else if (op === QUARANTINE_OP) this.#quarantine(placed);
    else if (op === RESOLVE_OP) recordResolution(this.#db, placed.seq, placed.row);
    else if (op.startsWith("session.")) recordTranscriptRow(this.#db, placed.atMs, placed.row);
    else if (op.startsWith("dream.")) recordDreamRow(this.#db, placed.seq, placed.atMs, placed.row);
    else if (op.startsWith(CHOICE_OP)) this.#choose(placed);
    else if (op === PIN_OP) recordPin(this.#db, placed.atMs, placed.row);
    else if (op === "delete") {
      this.#db.run("UPDATE files SET live = 0 WHERE path = ?", path);
      if (extra.mode === "purge") this.#purge(placed);
      const doc = this.#docAt(path);
      if (doc === undefined) return;
      this.#db.run(
        "UPDATE memories SET status = 'forgotten', paths = NULL, guard = NULL, proposed_guard = NULL WHERE doc = ?",
        doc,
      );
      this.#withdraw(doc);
      this.#noteChange(doc, placed);
    }
  }

  /** Another writer's row changes nothing that we serve, except that what it touched is now in doubt. */
  applyForeign({ seq, row }: PlacedRow): void {
    if (!isMutation(row.op)) return;
    this.#db.run("UPDATE files SET foreign_seq = ? WHERE path IN (?, ?)", seq, row.path, String(row.extra.to ?? ""));
  }

  finish(progress: Progress): void {
    if (this.#touched) this.#published.reconcile(this.#touched, this.#indexUpdaters);
    for (const updater of this.#indexUpdaters) updater.finish();
    this.#db.run("INSERT OR REPLACE INTO progress (one, reached) VALUES (1, ?)", JSON.stringify(progress));
  }

  #put(placed: PlacedRow, memory: Memory | undefined): void {
    const { seq, segment, offset, row } = placed;
    const id = isMemoryId(row.extra.id) ? row.extra.id : null;
    this.#db.run(
      "INSERT OR REPLACE INTO files (path, hash, seq, segment, offset, live, id) VALUES (?, ?, ?, ?, ?, 1, ?)",
      ...[row.path, row.content_sha256, seq, segment, offset, id],
    );
    if (id === null || row.extra.before_sha256) closePending(this.#db, row.path, "superseded", seq);
    if (id === null) return;
    const known = this.#db.get<{ doc: number }>("SELECT doc FROM memories WHERE id = ? AND published IS NULL", id)?.doc;
    if (known !== undefined) this.#withdraw(known);
    const restricted = memory !== undefined && isRestricted(memory);
    const text_hash = memory && (restricted ? sealedTextHash(memory) : textHash(memory.body));
    // A revision whose bytes are lost still leaves an entry, so that the loss shows.
    const facts = memory
      ? [memory.key, text_hash, memory.kind, memory.status, memory.agent, memory.origin, memory.audience]
      : [null, null, String(row.extra.kind), "quarantined", row.actor, "owner", "project"];
    const parts = memory?.status === "active" ? [memory.paths, memory.guard, memory.extra?.proposed_guard] : NO_RULE;
    const doc = this.#db.insert(
      `INSERT OR REPLACE INTO memories (doc, id, path, key, text_hash, kind, status, agent, origin, audience, session, created_ms,
       restricted, shareable, has_own_guard, paths, guard, proposed_guard, tags, author, is_clean)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
      ...[known, id, row.path, ...facts, memory?.session, memory ? Date.parse(memory.created_at) : placed.atMs],
      Number(restricted),
      Number(memory?.sync_class === "shareable"),
      Number(!includesGuard(memory?.extra?.offered_guard, memory?.guard)),
      ...parts.map((part) => part && JSON.stringify(part)),
      ...[memory && JSON.stringify(memory.tags), memory && nameWords(authorOf(memory))],
      Number(memory?.status === "active" && secretsInMemory(BUILT_IN, memory).length === 0),
    );
    if (memory?.status === "active" && !restricted) for (const updater of this.#indexUpdaters) updater.add(doc, memory);
    this.#noteChange(doc, placed);
  }

  #purge({ seq, segment, offset, row }: PlacedRow): void {
    const { path, content_sha256, extra } = row;
    this.#db.run(
      "UPDATE files SET hash = ?, seq = ?, segment = ?, offset = ?, foreign_seq = NULL, change_id = NULL WHERE path = ?",
      ...[sha256Hex(purgeMarker(content_sha256, seq)), seq, segment, offset, path],
    );
    // A purged memory's creation time becomes that of its first row, which is all that a rebuild could know.
    this.#db.run(
      `UPDATE memories SET purged = ?, key = NULL, text_hash = NULL, session = NULL, tags = NULL, author = NULL, restricted = 0,
       created_ms = (SELECT at_ms FROM changes WHERE doc = memories.doc ORDER BY seq LIMIT 1) WHERE doc = ?`,
      ...[seq, this.#docAt(path)],
    );
    closePending(this.#db, path, "purged", seq);
    if (!Array.isArray(extra.bars)) return;
    for (const bar of extra.bars) this.#db.run("INSERT OR IGNORE INTO bars (bar) VALUES (?)", String(bar));
  }

  #quarantine({ seq, atMs, row }: PlacedRow): void {
    recordQuarantine(this.#db, seq, atMs, row);
    const doc = this.#docAt(row.path);
    if (doc === undefined) return;
    this.#db.run("UPDATE memories SET status = 'quarantined' WHERE doc = ? AND status <> 'forgotten'", doc);
    this.#withdraw(doc);
  }

  #move(placed: PlacedRow, to: string): void {
    const { seq, segment, offset, row } = placed;
    const doc = this.#docAt(row.path);
    this.#db.run(
      "UPDATE OR REPLACE files SET path = ?, seq = ?, segment = ?, offset = ? WHERE path = ?",
      ...[to, seq, segment, offset, row.path],
    );
    if (doc === undefined) return;
    this.#db.run("UPDATE memories SET path = ? WHERE doc = ?", to, doc);
    this.#noteChange(doc, placed);
  }

  #choose({ row }: PlacedRow): void {
    const id = this.#published.record(row);
    if (id) this.#touched = (this.#touched ?? new Set()).add(id);
  }

  #docAt(path: string): number | undefined {
    const sql = "SELECT doc FROM files JOIN memories USING (id) WHERE files.path = ? AND published IS NULL";
    return this.#db.get<{ doc: number }>(sql, path)?.doc;
  }

  #withdraw(doc: number): void {
    for (const updater of this.#indexUpdaters) updater.remove(doc);
  }

  #noteChange(doc: number, { seq, segment, offset, atMs }: PlacedRow): void {
    this.#db.run(
      "INSERT OR REPLACE INTO changes (doc, seq, segment, offset, at_ms) VALUES (?, ?, ?, ?, ?)",
      ...[doc, seq, segment, offset, atMs],
    );
  }
}

/** Adds rows that were just committed. */
export function recordCommit(catalog: Catalog, rows: (PlacedRow & { memory?: Memory })[], progress: Progress): void {
  catalog.db.transaction(() => {
    const replay = new Replay(catalog);
    for (const placed of rows) replay.apply(placed, placed.memory);
    replay.finish(progress);
  });
}

interface Source {
  root: string;
  contentOf(hash: string, path: string): Buffer | undefined;
  /** Called for every row, so that the caller can keep its lease. */
  tick?: (() => void) | undefined;
}

class NotThisLedger extends Error {}

function replayFrom(from: Progress, catalog: Catalog, witness: Witness, source: Source): void {
  const replay = new Replay(catalog);
  let reached = { chain: from.tip.chain, position: from.position };
  walkLedger(source.root, {
    from,
    visit({ seq, chain, tsNs, segment, offset, end, payload }) {
      if (seq > witness.tip.seq) return;
      source.tick?.();
      reached = { chain, position: { segment, offset: end } };
      // Another tool's row may lack the format's fields. Such a row changes nothing, and doctor reports it.
      const row = tryParseRow(payload);
      if (!row) return;
      const placed = { seq, segment, offset, atMs: toMs(tsNs), row };
      if (isForeign(witness, seq)) replay.applyForeign(placed);
      else {
        // Another tool's row, once accepted, names no memory: it is about the one at its path.
        const isPut = PUTS.includes(row.op);
        if (isPut && !isMemoryId(row.extra.id)) row.extra.id = catalog.files.at(row.path)?.id ?? null;
        const content = isPut && row.extra.id ? source.contentOf(row.content_sha256, row.path) : undefined;
        replay.apply(placed, content && parseMemory(content));
      }
    },
  });
  if (reached.chain !== witness.tip.chain) throw new NotThisLedger();
  replay.finish({ tip: witness.tip, position: reached.position });
}

/** Brings the catalog up to the witness's tip. False if the ledger does not lead there. */
export function replayLedger(catalog: Catalog, witness: Witness, source: Source): boolean {
  const attempt = (fromScratch: boolean): boolean => {
    try {
      catalog.db.transaction(() => {
        if (fromScratch) catalog.empty();
        replayFrom(catalog.progress(), catalog, witness, source);
      });
      return true;
    } catch (error) {
      if (error instanceof NotThisLedger) return false;
      throw error;
    }
  };
  // An index restored from elsewhere may be ahead of this ledger, or on another branch of it.
  return catalog.progress().tip.chain === witness.tip.chain || attempt(false) || attempt(true);
}
