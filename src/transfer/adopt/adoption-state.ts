// adoption.json, the state file that records where an adopted store came from and whether its adoption finished.

import { readHead } from "../../ledger/head.ts";
import { walkLedger } from "../../ledger/walk.ts";
import { KedgeError, systemCode } from "../../model/errors.ts";
import { readState, type StorePaths, writeState } from "../../store/home/index.ts";

export interface AdoptionProblem {
  message: string;
  /** What adopting does about it. */
  effect: string;
  /** The store cannot be adopted while it lasts. */
  blocks: boolean;
}

export interface Adoption {
  snapshot: string;
  counts: Record<"memories" | "forgotten" | "purged" | "other_files" | "transcripts" | "secrets", number>;
  problems: AdoptionProblem[];
  source: string;
  /** Where the adopted store is, or would be, and whether that is the one that this project uses. */
  store: string;
  in_use: boolean;
  in_place: boolean;
  rows: number;
  tip_chain: string | null;
  applied: boolean;
}

/** `seen_rows` is how far the source had got at the last import from it. */
type AdoptionNote = Adoption & { seen_rows?: number };

export const readAdoption = (storePaths: StorePaths): AdoptionNote | undefined =>
  readState(storePaths, "adoption.json");

export function writeAdoption(storePaths: StorePaths, note: AdoptionNote): void {
  writeState(storePaths, "adoption.json", note);
}

/** Whether a store's ledger is that of the source, or goes on from it. */
export function carriesOn(root: string, { rows, tip_chain }: Pick<Adoption, "rows" | "tip_chain">): boolean {
  let isSame = rows === 0;
  walkLedger(root, {
    visit({ seq, chain }) {
      if (seq === rows) isSame = chain === tip_chain;
    },
  });
  return isSame;
}

/** The store's adoption, unless that was interrupted before it had changed anything. */
export function currentAdoption(storePaths: StorePaths): AdoptionNote | undefined {
  const note = readAdoption(storePaths);
  return note && (note.applied || carriesOn(storePaths.root, note)) ? note : undefined;
}

/** How many rows the other tool has added to a source that was adopted into another root. */
export function rowsAddedSince({ source, in_place, rows, seen_rows = rows }: AdoptionNote): number {
  try {
    return in_place ? 0 : Math.max(0, (readHead(source) ?? 0) - seen_rows);
  } catch (error) {
    // The source is no longer ours to look after, and may be in any state.
    if (error instanceof KedgeError || systemCode(error)) return 0;
    throw error;
  }
}

export function noteImportFrom(storePaths: StorePaths, source: string): void {
  const note = readAdoption(storePaths);
  if (note?.source === source) writeAdoption(storePaths, { ...note, seen_rows: readHead(source) ?? 0 });
}
