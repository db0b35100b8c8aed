// What a store's ledger says that it holds. An export states this, and a restore works it out again.

import type { Frame } from "../../ledger/frame.ts";
import { merkleRoot } from "../../ledger/merkle.ts";
import { isMutation, PUTS, tryParseRow } from "../../ledger/row.ts";
import type { Integrity } from "../../model/schemas/transfer.ts";
import { isMemoryId } from "../../model/vocabulary.ts";
import { hashesIn } from "../../store/erasure/index.ts";
import { keyFile, type StorePaths } from "../../store/home/index.ts";
import { EVERY_AGENT, type StoreEngine } from "../../store/index.ts";
import { isForeign, type Witness } from "../../store/maintenance.ts";
import { keyName, salvageBody, type TranscriptEntry } from "../../store/transcripts/index.ts";

export type LedgerState = Pick<
  Integrity,
  "rows" | "tip_chain" | "root_hash" | "memories" | "candidates" | "quarantined" | "purged"
>;

/** A key that an archive lacks, and what cannot be done without it. */
export interface NeededKey {
  file: string;
  purpose: string;
}

/** Gathers the revisions that the rows name, as a walk of the ledger passes them to `see`. */
export class NamedRevisions {
  /** The first row that names each, in the order of the ledger. */
  readonly seqs = new Map<string, number>();
  /** The revisions of Kedge's own memories, which it must have saved. */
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

export function stateOf({ catalog, witness }: StoreEngine): LedgerState {
  const { tip } = witness;
  return {
    rows: tip.seq,
    tip_chain: tip.chain,
    root_hash: merkleRoot(tip),
    memories: catalog.count(EVERY_AGENT, { isPurged: false }),
    candidates: catalog.count(EVERY_AGENT, { status: "candidate" }),
    quarantined: catalog.reviews.list({}).map(({ change_id }) => change_id),
    purged: catalog.summaries(["id"], { isPurged: true, order: "first purged" }).map(({ id }) => id),
  };
}

/** An adopted transcript is encrypted under the other tool's key, which was never a file. */
const isOursToOpen = ({ storePaths }: StoreEngine, entry: TranscriptEntry): boolean =>
  salvageBody(storePaths.root, entry).bytes.includes(`"key_id":"${keyName(entry.id)}"`);

/** `storePaths` is where the keys are, or would have to be put. Only memories come with a merge. */
export function neededKeys(engine: StoreEngine, storePaths: StorePaths, isWhole = true): NeededKey[] {
  const { catalog } = engine;
  const need = (name: string, purpose: string): NeededKey => ({ file: keyFile(storePaths, name), purpose });
  const needs = catalog.memory(EVERY_AGENT, { isRestricted: true })
    ? [need("restricted", "to read the restricted memories")]
    : [];
  if (!isWhole) return needs;
  for (const entry of catalog.transcripts.kept()) {
    if (entry.classification === "restricted" && isOursToOpen(engine, entry))
      needs.push(need(keyName(entry.id), `to read the restricted transcript ${entry.id}`));
  }
  if (catalog.hasBlocklist())
    needs.push(need("erasure", "to know purged text again, and keep it from being saved anew"));
  return needs;
}
