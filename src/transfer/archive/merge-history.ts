// Brings one memory up to its history in an archive, as new rows of this store's own ledger.

import type { Json } from "../../ledger/canonical.ts";
import { MOVES, PUTS, type Row } from "../../ledger/row.ts";
import { KedgeError } from "../../model/errors.ts";
import type { Memory } from "../../model/schemas/memory.ts";
import { PurgeBlocklist } from "../../store/erasure/index.ts";
import {
  EVERY_AGENT,
  isRestricted,
  type MemoryEntry,
  type Plan,
  parseMemory,
  readVerified,
  rowsAbout,
  type StoreEngine,
  tryUnseal,
} from "../../store/index.ts";
import { restrictedHasher } from "../../store/maintenance.ts";
import { textOf } from "../import/record-fields.ts";
import type { Unpacked } from "./unpack.ts";

interface Step {
  seq: number;
  row: Row;
  /** Equal for the same change on two ledgers. */
  signature: string;
}

/** The fields of a row that mean the same on any ledger. */
const PORTABLE = ["id", "kind", "rev", "outside_edit", "restored_from"];

/** The fields by which a new row refers to the archived row that it repeats. */
export function marksOf({ fingerprint }: Unpacked, { extra, chain }: Row): Record<string, Json> {
  const kept = Object.entries(extra).filter(([field]) => PORTABLE.includes(field));
  return { ...Object.fromEntries(kept), imported_from: fingerprint, foreign_chain: chain };
}

const diverged = (how: string): KedgeError => new KedgeError("CONFLICT", how, "Restore with --skip-diverged.");

/** A move follows from the put after it, and putting the same bytes back changes nothing. */
function stepsOf(engine: StoreEngine, entry: MemoryEntry): Step[] {
  const steps = rowsAbout(engine, entry)
    .filter(({ row }) => !MOVES.includes(row.op))
    .map(({ seq, row }) => ({
      seq,
      row,
      signature: `${PUTS.includes(row.op) ? "put" : "delete"} ${row.content_sha256}`,
    }));
  return steps.filter(({ signature }, index) => signature !== steps[index - 1]?.signature);
}

export class HistoryMerger {
  readonly #target: StoreEngine;
  readonly #archive: Unpacked;
  readonly #plan: Plan;
  readonly #blocklist: PurgeBlocklist;

  constructor(target: StoreEngine, archive: Unpacked, plan: Plan) {
    this.#target = target;
    this.#archive = archive;
    this.#plan = plan;
    this.#blocklist = new PurgeBlocklist(target);
  }

  /**
   * Adds the missing changes, and says whether this store was behind, level or ahead. Throws if the histories diverge.
   */
  merge(theirs: MemoryEntry, ours: MemoryEntry | undefined): "behind" | "level" | "ahead" {
    const [archived, local] = [stepsOf(this.#archive.engine, theirs), ours ? stepsOf(this.#target, ours) : []];
    if (local.some(({ signature }, index) => index < archived.length && signature !== archived[index]?.signature)) {
      throw diverged("It was changed both here and in the archived store.");
    }
    if (local.length >= archived.length) return local.length > archived.length ? "ahead" : "level";
    if (ours && readVerified(this.#target, ours).doubt)
      throw diverged("Its file here was changed outside Kedge, and waits for review.");
    const head = this.#archive.engine.contentOf(theirs.hash, theirs.path);
    const memory = head && parseMemory(head);
    if (!memory) throw diverged("The archive lacks its latest text.");
    this.#refuseClash(theirs.live ? memory : { ...memory, status: "forgotten" }, ours);
    const saved = ours && this.#target.contentOf(ours.hash, ours.path);
    const before = saved && parseMemory(saved);
    this.#blocklist.refuse(memory, before, { bySource: false });

    const seqs = new Map(local.map(({ seq }, index) => [archived[index]?.seq, seq]));
    let path = ours?.path;
    for (const { seq, row } of archived.slice(local.length)) {
      const { undoes } = row.extra;
      const extra = {
        ...marksOf(this.#archive, row),
        id: theirs.id,
        ...(typeof undoes === "number" && { undoes: seqs.get(undoes) ?? 0 }),
      };
      if (path && path !== row.path) this.#plan.move(row.actor, path, row.path, { id: theirs.id });
      if (!path && this.#plan.file(row.path)) throw diverged("Another file of this store has its path.");
      path = row.path;
      seqs.set(seq, this.#replay(row, extra, before));
    }
    return "behind";
  }

  #replay(row: Row, extra: Record<string, Json>, before: Memory | undefined): number {
    const { actor, path, content_sha256: hash } = row;
    if (!PUTS.includes(row.op))
      return this.#plan.tombstone(actor, path, this.#target.redact(textOf(row.extra.reason) ?? "").text, extra);
    const content = this.#archive.engine.contentOf(hash, path);
    const memory = content && parseMemory(content);
    // An earlier revision whose text is lost, or was purged here, keeps only its place in the history.
    if (!content || (memory && this.#blocklist.blocks(memory, before, { bySource: false }))) {
      return this.#plan.record({ actor, op: "put", path, content_sha256: hash, extra });
    }
    return this.#plan.put(actor, path, content, extra, memory);
  }

  #refuseClash(stored: Memory, ours: MemoryEntry | undefined): void {
    const target = this.#target;
    if (isRestricted(stored) && restrictedHasher(target) && !tryUnseal(target, stored)) {
      throw diverged("It is encrypted under another key than this store's.");
    }
    const isNewKey = stored.key !== undefined && stored.status === "active" && stored.key !== ours?.key;
    const holders = isNewKey ? target.catalog.memories(EVERY_AGENT, { key: stored.key, status: "active" }) : [];
    const rival = holders.find(({ id }) => id !== stored.id);
    if (rival && !stored.supersedes?.includes(rival.id)) throw diverged(`Its key is that of ${rival.id} here.`);
  }
}
