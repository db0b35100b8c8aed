// Reads a store's ledger and lists its files once, to gather the facts that all of doctor's checks use.
import { isMutation, MOVES, PUTS, type Row, tryParseRow } from "../ledger/row.ts";
import { walkLedger } from "../ledger/walk.ts";
import { isSystemFile } from "../model/other-programs-files.ts";
import { isMemoryId } from "../model/vocabulary.ts";
import { sha256Hex } from "../platform/hash.ts";
import { readObject } from "../platform/json-object.ts";
import type { Database } from "../platform/sqlite/database.ts";
import { manifestFile, type StorePaths } from "../store/home/index.ts";
import {
  inspectLedger,
  isForeign,
  isUnchanged,
  listFiles,
  purgeMarker,
  QUARANTINE_OP,
  readWitness,
  TreeHeads,
  type Witness,
} from "../store/maintenance.ts";

export const REPAIR_OP = "doctor.repair";

/** What the ledger last said about a path. */
export interface Recorded {
  hash: string;
  seq: number;
  /** The hash of that row. */
  chain: string;
  fate: "live" | "deleted" | "purged" | "moved";
  /** Set where the file is one of Kedge's memories. */
  memory?: { id: string; kind: unknown } | undefined;
  movedTo?: string;
}

export interface NumberedRow extends Row {
  seq: number;
  tsNs: bigint;
}

/** One breach of an invariant. */
export interface Breach {
  message: string;
  /** A remedy for this breach, where the invariant's own does not fit. */
  remedy?: string;
  /** The files that show it, relative to the root. A freeze lifts when one of them changes. */
  paths?: string[];
  /** The row at fault. Rows cannot be changed, so the owner acknowledges it instead. */
  seq?: number;
}

/** All that the invariants share: one walk of the ledger, and one of the folders. */
export interface Survey {
  storePaths: StorePaths;
  root: string;
  /** Undefined unless it is a JSON object. */
  manifest: Record<string, unknown> | undefined;
  madeByKedge: boolean;
  /** The witness, brought up to date with the ledger as it is now. */
  witness: Witness | undefined;
  /** A crash has left a commit for the next command to finish or drop. */
  isUnfinished: boolean;
  walk: ReturnType<typeof walkLedger>;
  heads: TreeHeads;
  recorded: Map<string, Recorded>;
  /** The last row that quarantined what lay at a path, by the hash of the path. */
  detached: Map<unknown, number>;
  sessionRows: NumberedRow[];
  dreamRows: NumberedRow[];
  malformedRows: number[];
  /** The rows' reasons, which are the only free text in a row. */
  reasons: { seq: number; reason: string }[];
  acknowledged: Set<unknown>;
  /** Everything but folders and system files, relative to the root. Links are listed and not followed. */
  files: Set<string>;
  /** The index, if this process has it open. */
  openIndex?: Database | undefined;
}

export const readManifest = (root: string): Survey["manifest"] => readObject(manifestFile(root));

function record(
  recorded: Survey["recorded"],
  seq: number,
  { op, path, content_sha256: hash, chain, extra }: Row,
): void {
  const before = recorded.get(path);
  if (PUTS.includes(op)) {
    const memory = isMemoryId(extra.id) ? { id: extra.id, kind: extra.kind } : before?.memory;
    recorded.set(path, { hash, seq, chain, fate: "live", memory });
  } else if (MOVES.includes(op)) {
    const movedTo = String(extra.to);
    const fate = before && before.fate !== "moved" ? before.fate : "live";
    recorded.set(path, { hash, seq, chain, fate: "moved", movedTo });
    recorded.set(movedTo, { hash, seq, chain, fate, memory: before?.memory });
  } else if (extra.mode === "purge") {
    recorded.set(path, { hash: sha256Hex(purgeMarker(hash, seq)), seq, chain, fate: "purged", memory: before?.memory });
  } else if (before?.fate !== "purged") {
    recorded.set(path, { hash, seq, chain, fate: "deleted", memory: before?.memory });
  }
}

/** Reads any BRAIN store, and changes nothing. */
export function surveyStore(storePaths: StorePaths, tick?: () => void): Survey {
  const { root } = storePaths;
  const manifest = readManifest(root);
  const saved = readWitness(storePaths.witness);
  // Without a manifest, only the witness still knows whose store this is.
  const madeByKedge = manifest ? "kedge" in manifest : saved !== undefined;
  const before = madeByKedge ? saved : undefined;
  const inspected = before && !isUnchanged(root, before) ? inspectLedger(root, before, tick) : undefined;
  const recorded: Survey["recorded"] = new Map();
  const detached: Survey["detached"] = new Map();
  const sessionRows: NumberedRow[] = [];
  const dreamRows: NumberedRow[] = [];
  const malformedRows: number[] = [];
  const reasons: Survey["reasons"] = [];
  const acknowledged = new Set<unknown>();
  const heads = new TreeHeads(storePaths);
  const walk = walkLedger(root, {
    visit({ seq, tsNs, payload }, tip) {
      tick?.();
      heads.see(tip);
      const row = tryParseRow(payload);
      if (!row) {
        malformedRows.push(seq);
        return;
      }
      const { op, extra } = row;
      if (isMutation(op)) record(recorded, seq, row);
      if (op === QUARANTINE_OP && !(before && isForeign(inspected?.witness ?? before, seq)))
        detached.set(extra.source_sha256, seq);
      if (op.startsWith("session.")) sessionRows.push({ ...row, seq, tsNs });
      if (op.startsWith("dream.") || extra.dream_id || extra.proposal_id) dreamRows.push({ ...row, seq, tsNs });
      if (typeof extra.reason === "string") reasons.push({ seq, reason: extra.reason });
      if (op === REPAIR_OP) for (const excused of [extra.acknowledged].flat()) acknowledged.add(excused);
    },
  });
  return {
    storePaths,
    root,
    manifest,
    madeByKedge,
    witness: inspected?.witness ?? before,
    isUnfinished: inspected?.unfinished !== undefined,
    walk,
    heads,
    recorded,
    detached,
    sessionRows,
    dreamRows,
    malformedRows,
    reasons,
    acknowledged,
    files: new Set([...listFiles(root)].filter((path) => recorded.has(path) || !isSystemFile(path))),
  };
}
