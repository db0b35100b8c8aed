// `kedge consolidate`: verifies the ledger, seals its current segment, signs a tree head and may compact segments.
import { merkleRoot } from "../../ledger/merkle.ts";
import { toMs } from "../../ledger/nanoseconds.ts";
import { compactSegment, nextSealedName, sealCurrent } from "../../ledger/rotate.ts";
import { tryParseRow } from "../../ledger/row.ts";
import { CURRENT_SEGMENT, currentSize, isCompacted, sealedSegments, stampSegments } from "../../ledger/segments.ts";
import type { Tip } from "../../ledger/tip.ts";
import { publicKeyOf } from "../../ledger/tree-head.ts";
import type { StoreEngine } from "../engine.ts";
import { findSigningSeed } from "../home/keys.ts";
import type { StoreLock } from "../write/lock.ts";
import type { Plan } from "../write/plan.ts";
import { type Witness, witnessAt, writeWitness } from "../write/witness.ts";
import { auditLedger } from "./audit.ts";
import { TreeHeads, writeTreeHead } from "./tree-heads.ts";

export interface Consolidated {
  rows: number;
  /** The new name of the segment that was current; null if it held nothing new. */
  sealed: string | null;
  /** Whether the ledger had grown since this machine last signed it. */
  signed: boolean;
  /** The head that covers every row. It and the next two are null for an empty ledger, and may be null in a dry run. */
  tree_head: string | null;
  root_hash: string | null;
  public_key: string | null;
  compacted: string[];
  warnings: string[];
}

const SEALED_OP = "ledger.sealed";

const COMPACTION_WARNING =
  "Compacted segments shut out CyberOS's memory-append.mjs, its Python verifier and doctor, and Kedge's " +
  "verify_ledger.py before Python 3.14. To let them back in, run `zstd -d --rm audit/*.zst` in the store.";

interface Walked {
  seal: { name: string; lastRowAt: Date } | undefined;
  heads: TreeHeads;
}

/** Walks everything first, so that nothing damaged is ever sealed or signed. */
function walkAll({ storePaths, witness }: StoreEngine, tick?: () => void): Walked {
  let firstSeq: number | undefined;
  let lastNewNs: bigint | undefined;
  const { heads } = auditLedger(storePaths, witness, {
    visit({ seq, segment, tsNs, payload }) {
      tick?.();
      if (segment !== CURRENT_SEGMENT) return;
      firstSeq ??= seq;
      if (seq > firstSeq || tryParseRow(payload)?.op !== SEALED_OP) lastNewNs = tsNs;
    },
  });
  if (firstSeq === undefined || lastNewNs === undefined) return { seal: undefined, heads };
  const name = nextSealedName(storePaths.root, firstSeq, new Date());
  return { seal: { name, lastRowAt: new Date(toMs(lastNewNs)) }, heads };
}

function lacksCurrentRows({ tip, segments }: Witness): boolean {
  return tip.seq > 0 && currentSize(segments) === 0;
}

/** Puts a row in an empty current segment, or CyberOS's Python writer would start again from row 1. */
function startCurrent({ storePaths, witness }: StoreEngine, plan: Plan): void {
  if (!lacksCurrentRows(witness)) return;
  const extra = { root_hash: merkleRoot(witness.tip), segment: sealedSegments(storePaths.root).at(-1) ?? "" };
  plan.record({ actor: "kedge", op: SEALED_OP, path: "", content_sha256: "", extra });
}

function headCovering(heads: TreeHeads, tip: Tip): string | undefined {
  return heads.signedBy(heads.ownKey).find(({ head }) => head?.tree_size === tip.seq)?.path;
}

const uncompacted = (root: string): string[] => sealedSegments(root).filter((name) => !isCompacted(name));

function preview(engine: StoreEngine, compact: boolean): Consolidated {
  const { storePaths, witness } = engine;
  const { seal, heads } = walkAll(engine);
  const rows = witness.tip.seq + (seal || lacksCurrentRows(witness) ? 1 : 0);
  const covering = rows === witness.tip.seq ? headCovering(heads, witness.tip) : undefined;
  return {
    rows,
    sealed: seal?.name ?? null,
    signed: rows > 0 && !covering,
    tree_head: covering ?? null,
    root_hash: covering ? merkleRoot(witness.tip) : null,
    public_key: heads.ownKey ?? null,
    compacted: compact ? [...uncompacted(storePaths.root), ...(seal ? [seal.name] : [])] : [],
    warnings: compact ? [COMPACTION_WARNING] : [],
  };
}

async function walkAndSeal(engine: StoreEngine, lock: StoreLock): Promise<Walked> {
  await engine.settle(lock);
  const { storePaths, witness } = engine;
  const found = walkAll(engine, lock.renew);
  if (found.seal) {
    sealCurrent(storePaths.root, found.seal.name, found.seal.lastRowAt);
    writeWitness(storePaths.witness, witnessAt(storePaths.root, witness.tip, witness));
  }
  return found;
}

async function signAndCompact(engine: StoreEngine, lock: StoreLock, found: Walked, compact: boolean) {
  await engine.settle(lock);
  const { storePaths, witness } = engine;
  const { tip } = witness;
  // The tree heads are read again, since the lock was free for a moment.
  const heads = new TreeHeads(storePaths);
  heads.see(tip);
  const covering = headCovering(heads, tip);
  const signed = tip.seq > 0 && !covering;
  const tree_head = signed ? writeTreeHead(storePaths, tip, heads.all.at(-1)?.path ?? null) : covering;
  const compacted = compact ? uncompacted(storePaths.root) : [];
  for (const segment of compacted) await compactSegment(storePaths.root, segment, lock.renew);
  const count = Math.max(witness.signed ?? 0, found.heads.signedBy(found.heads.ownKey).length) + Number(signed);
  writeWitness(storePaths.witness, { ...witness, segments: stampSegments(storePaths.root), signed: count });
  const seed = findSigningSeed(storePaths);
  return {
    rows: tip.seq,
    signed,
    tree_head: tree_head ?? null,
    root_hash: tree_head ? merkleRoot(tip) : null,
    public_key: seed ? publicKeyOf(seed) : null,
    compacted,
  };
}

/** Walks, seals and signs. The store is sound after each step, and a second run does only the steps that are left. */
export async function consolidate(engine: StoreEngine, { compact = false, dryRun = false }): Promise<Consolidated> {
  if (dryRun) return engine.write(() => preview(engine, compact), { dryRun });
  // A store that refuses writes must do so before anything is renamed.
  await engine.write(() => {});
  const found = await engine.locked((lock) => walkAndSeal(engine, lock));
  await engine.write((plan) => startCurrent(engine, plan));
  const done = await engine.locked((lock) => signAndCompact(engine, lock, found, compact));
  return { ...done, sealed: found.seal?.name ?? null, warnings: compact ? [COMPACTION_WARNING] : [] };
}
