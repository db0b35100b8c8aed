import { join } from "node:path";
import { replaceFile } from "../../platform/durable.ts";
import { removeTree } from "../../platform/os/held-files.ts";
import { obstacleTo } from "../write/path-checks.ts";
import { findStoreFile } from "../write/store-files.ts";
import type { TranscriptEntry, TranscriptRows } from "./transcript-rows.ts";

export const MARKER = "sessions/.active";

/** What the marker says, which need not be a transcript's id. Undefined if there is none. */
export function readMarker(root: string): string | undefined {
  const found = findStoreFile(root, MARKER);
  return found && !obstacleTo(root, "sessions") ? String(found).trim() : undefined;
}

/** Only an id that the ledger already holds is taken from the marker, since it goes into rows. */
export function activeTranscript(root: string, transcripts: TranscriptRows): TranscriptEntry | undefined {
  const id = readMarker(root);
  const entry = id ? transcripts.byId(id) : undefined;
  return entry?.ended_ms === null ? entry : undefined;
}

export const sessionsTemp = (root: string): string => join(root, "sessions", ".tmp");

export function writeMarker(root: string, id: string): void {
  replaceFile(join(root, MARKER), id, { temp: sessionsTemp(root) });
}

export const clearMarker = (root: string): void => removeTree(join(root, MARKER));
