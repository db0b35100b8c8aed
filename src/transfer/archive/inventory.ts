// What a store's ledger says that it holds. An export states this, and a restore works it out again.
import type { Frame } from "../../ledger/frame.ts";
import { merkleRoot } from "../../ledger/merkle.ts";
import { isMutation, PUTS, tryParseRow } from "../../ledger/row.ts";
import type { Integrity } from "../../model/schemas/transfer.ts";
import { isMemoryId } from "../../model/vocabulary.ts";
import type { FileEntry } from "../../store/db/catalog.ts";
import type { StoreEngine } from "../../store/engine.ts";
import { hashesIn } from "../../store/erasure/remains.ts";
import { keyFile } from "../../store/home/keys.ts";
import type { StorePaths } from "../../store/home/store-paths.ts";
import { salvageBody } from "../../store/transcripts/body.ts";
import { type TranscriptEntry, transcriptsWhere } from "../../store/transcripts/entries.ts";
import { keyName } from "../../store/transcripts/turns.ts";
import { isForeign, type Witness } from "../../store/write/witness.ts";

export type LedgerState = Pick<
  Integrity,
  "rows" | "tip_chain" | "root_hash" | "memories" | "candidates" | "quarantined" | "purged"
>;

/** A key that an archive lacks, and what cannot be done without it. */
export interface NeededKey {
  file: string;
  purpose: string;
}

type StoredFile = FileEntry & { purged: number | null };

/** Follows a walk, and gathers the revisions that its rows name. */
export class NamedRevisions {
  /** The first row that names each, in the order of the ledger. */
  readonly seqs = new Map<string, number>();
  /** Those that Kedge must have saved, as they are its memories'. */
  readonly required = new Set<string>();
  readonly #witness: Pick<Witness, "foreign">;

  constructor(witness: Pick<Witness, "foreign">) {
    this.#witness = witness;
  }

  readonly see = ({ seq, payload }: Frame): void => {
    const row = tryParseRow(payload);
    if (!row || !isMutation(row.op) || isForeign(this.#witness, seq)) return;
    for (const hash of hashesIn([row])) if (!this.seqs.has(hash)) this.seqs.set(hash, seq);
    if (PUTS.includes(row.op) && isMemoryId(row.extra.id)) this.required.add(row.content_sha256);
  };
}

const column = ({ catalog }: StoreEngine, sql: string): string[] =>
  catalog.db.all<{ one: string }>(sql).map(({ one }) => one);

const countOf = ({ catalog }: StoreEngine, condition: string): number =>
  catalog.db.get<{ rows: number }>(`SELECT count(*) AS rows FROM memories WHERE ${condition}`)?.rows ?? 0;

export function stateOf(engine: StoreEngine): LedgerState {
  const { tip } = engine.witness;
  return {
    rows: tip.seq,
    tip_chain: tip.chain,
    root_hash: merkleRoot(tip),
    memories: countOf(engine, "NOT purged"),
    candidates: countOf(engine, "status = 'candidate'"),
    quarantined: column(engine, "SELECT change_id AS one FROM reviews WHERE status = 'pending' ORDER BY seq"),
    purged: column(engine, "SELECT id AS one FROM memories WHERE purged ORDER BY purged"),
  };
}

/** Every path that the ledger knows, a page at a time. */
export function* storedFiles({ catalog }: StoreEngine): Generator<StoredFile> {
  const sql = `SELECT f.*, (SELECT purged FROM memories WHERE id = f.id) AS purged FROM files f
    WHERE path > ? ORDER BY path LIMIT 5000`;
  for (let page = catalog.db.all<StoredFile>(sql, ""); page.length > 0; page = catalog.db.all(sql, page.at(-1)?.path))
    yield* page;
}

/** An adopted transcript is encrypted under the other tool's key, which was never a file. */
const isOursToOpen = ({ storePaths }: StoreEngine, entry: TranscriptEntry): boolean =>
  salvageBody(storePaths.root, entry).bytes.includes(`"key_id":"${keyName(entry.id)}"`);

/** `storePaths` is where the keys are, or would have to be put. Only memories come with a merge. */
export function neededKeys(engine: StoreEngine, storePaths: StorePaths, isWhole = true): NeededKey[] {
  const { db } = engine.catalog;
  const need = (name: string, purpose: string): NeededKey => ({ file: keyFile(storePaths, name), purpose });
  const needs = countOf(engine, "restricted") > 0 ? [need("restricted", "to read the restricted memories")] : [];
  if (!isWhole) return needs;
  for (const entry of transcriptsWhere(db, "classification = 'restricted' AND purged_ms IS NULL ORDER BY id")) {
    if (isOursToOpen(engine, entry))
      needs.push(need(keyName(entry.id), `to read the restricted transcript ${entry.id}`));
  }
  if (db.get("SELECT 1 FROM bars"))
    needs.push(need("erasure", "to know purged text again, and keep it from being saved anew"));
  return needs;
}
