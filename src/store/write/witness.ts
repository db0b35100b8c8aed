// The witness: a record of the ledger's tip that is kept outside the store, so that tampering and crashes show.
import { fstatSync, fsyncSync, mkdirSync, readFileSync, readSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { type SegmentStamp, sameSegments, stampSegments } from "../../ledger/segments.ts";
import type { Tip } from "../../ledger/tip.ts";
import { ifPresent, PRIVATE_FOLDER, replaceFile, withFile } from "../../platform/durable.ts";
import { parseObject } from "../../platform/json-object.ts";
import type { ChainSample } from "../audit/chain-samples.ts";
import type { QuarantineWork } from "../quarantine/quarantine-folder.ts";

const LONGEST_FILE_BYTES = 96 * 1024;
/** Holds the last line, unless the ledger has very many segments. */
const TAIL_BYTES = 8 * 1024;

/** A commit that has begun. Recovery may act on these rows and on nothing else. */
export interface Intent {
  firstSeq: number;
  lastSeq: number;
  chain: string;
  /** The time in every one of its frames, which tells a part of our batch from another writer's rows. */
  tsNs: string;
  /** Where the commit starts in the current segment, and how many bytes it takes. */
  offset: number;
  length: number;
  quarantine?: QuarantineWork | undefined;
  /** Set where the rows are a whole ledger that is being moved into an empty store: what is known of that ledger. */
  arrival?: Pick<Witness, "tip" | "foreign" | "trail">;
}

/** Why the ledger cannot be trusted. */
export interface Fault {
  kind: "damaged" | "rewritten" | "rolled-back" | "truncated" | "bad-head";
  seq: number;
  message: string;
}

export type SeqRange = [first: number, last: number];

/** What Kedge last knew of a ledger. */
export interface Witness {
  tip: Tip;
  /** The segments as they were when last verified. While they stay so, nothing needs walking. */
  segments: SegmentStamp[];
  /** Rows that something else appended. */
  foreign: SeqRange[];
  /** Samples of the chain at earlier rows. They tell a shortened copy of this ledger from a different ledger. */
  trail?: ChainSample[] | undefined;
  /** How many tree heads this machine has signed. */
  signed?: number | undefined;
  intent?: Intent | undefined;
  fault?: Fault | undefined;
}

/** A settled witness. It keeps what `before`, a witness of the same chain, knew of the past. */
export function witnessAt(root: string, tip: Tip, before?: Witness): Witness {
  const { foreign = [], trail, signed } = before ?? {};
  return { tip, segments: stampSegments(root), foreign, trail, signed };
}

/**
 * Reads the file's last whole line, since a crash can tear the one that was being added. An unreadable witness counts
 * as none: either way the owner has to accept the store.
 */
export function readWitness(file: string): Witness | undefined {
  const readLast = (fd: number): Witness | undefined => {
    const { size } = fstatSync(fd);
    const tail = Buffer.allocUnsafe(Math.min(size, TAIL_BYTES));
    const length = readSync(fd, tail, 0, tail.length, size - tail.length);
    return lastWholeLine(tail.subarray(0, length)) ?? lastWholeLine(readFileSync(fd));
  };
  return ifPresent(() => withFile(file, "r", readLast));
}

function lastWholeLine(bytes: Buffer): Witness | undefined {
  for (let end = bytes.length; end > 0; ) {
    const start = bytes.lastIndexOf("\n", end - 1);
    const witness = parseObject<Witness>(bytes.toString("utf8", start + 1, end));
    if (witness?.tip && witness.segments && witness.foreign) return witness;
    end = start;
  }
  return undefined;
}

/** The caller holds the lock, so one temp name serves and crashes leave no pile of them. */
export function writeWitness(file: string, witness: Witness): void {
  mkdirSync(dirname(file), PRIVATE_FOLDER);
  replaceFile(file, Buffer.from(`${JSON.stringify(witness)}\n`), { temp: `${file}.tmp` });
}

/** Appends the witness as a line, at a third of the cost of replacing the file. Only an intent is synced at once. */
export function extendWitness(file: string, witness: Witness): void {
  if (statSync(file).size > LONGEST_FILE_BYTES) {
    writeWitness(file, witness);
    return;
  }
  withFile(file, "a", (fd) => {
    writeFileSync(fd, `\n${JSON.stringify(witness)}`);
    if (witness.intent) fsyncSync(fd);
  });
}

export function isUnchanged(root: string, witness: Witness): boolean {
  return !witness.intent && sameSegments(stampSegments(root), witness.segments);
}

export function isForeign(witness: Pick<Witness, "foreign">, seq: number): boolean {
  return witness.foreign.some(([first, last]) => first <= seq && seq <= last);
}
