import { isoTime } from "../model/dates.ts";
import type { Memory } from "../model/schemas/memory.ts";
import { EVERY_AGENT, findMemory, parseMemory, rowsAbout, type StoreEngine, tryUnseal } from "../store/index.ts";
import { type FileEntry, isOnLedger } from "../store/maintenance.ts";

const MOST_EARLIER = 10;

/** A revision whose bytes are still there, and match the hash in its row. */
export interface Restorable {
  hash: string;
  seq: number;
  at: string | null;
  isHead: boolean;
  content: Buffer;
  /** Undefined for a file that is no memory, and for a restricted memory whose key is missing. */
  memory: Memory | undefined;
}

function memoryIn(engine: StoreEngine, content: Buffer): Memory | undefined {
  const stored = parseMemory(content);
  return stored && tryUnseal(engine, stored);
}

/** The bytes that the ledger last recorded at this path, unless they are lost. */
export const recordedContent = (engine: StoreEngine, file: FileEntry): Buffer | undefined =>
  isOnLedger(engine.storePaths.root, file) ? engine.contentOf(file.hash, file.path) : undefined;

/** The head if it is intact, and otherwise the earlier revisions that are, newest first. */
export function restorableRevisions(engine: StoreEngine, file: FileEntry): Restorable[] {
  const content = recordedContent(engine, file);
  if (content) {
    const memory = memoryIn(engine, content);
    return [{ hash: file.hash, seq: file.seq, at: memory?.updated_at ?? null, isHead: true, content, memory }];
  }
  const rows = file.id ? rowsAbout(engine, findMemory(engine, EVERY_AGENT, file.id)) : [];
  const earlier = new Map<string, Restorable>();
  for (const { seq, at_ms, row } of rows.reverse()) {
    const hash = row.content_sha256;
    const content = row.op === "put" && !earlier.has(hash) ? engine.revisions.read(hash) : undefined;
    const memory = content && memoryIn(engine, content);
    if (memory) earlier.set(hash, { hash, seq, at: isoTime(at_ms), isHead: false, content, memory });
    if (earlier.size === MOST_EARLIER) break;
  }
  return [...earlier.values()];
}
