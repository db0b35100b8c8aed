import { readFrameAt } from "../ledger/lookup.ts";
import { isoTime } from "../model/dates.ts";
import { KedgeError } from "../model/errors.ts";
import type { Memory } from "../model/schemas.ts";
import type { MemoryEntry } from "./catalog.ts";
import { parseMemory } from "./memory-file.ts";
import type { Storage } from "./storage.ts";

export interface Change {
  seq: number;
  at: string;
  actor: string;
  action: "created" | "edited" | "superseded" | "forgotten" | "restored" | "moved";
  /** The hash of the memory's file after the change. */
  hash: string;
  /** The memory after the change; absent if the change wrote no revision, or that revision is lost. */
  memory?: Memory | undefined;
  reason?: string | undefined;
  /** The row that this one reversed. */
  undoes?: number | undefined;
}

/** Every change to a memory, oldest first, read from the ledger's own rows. */
export function readHistory(storage: Storage, entry: MemoryEntry): Change[] {
  const history: Change[] = [];
  for (const { seq, segment, offset, at_ms } of storage.catalog.changes(entry.doc)) {
    const row = readFrameAt(storage.site.root, segment, offset)?.row;
    if (!row) {
      throw new KedgeError("LEDGER_DAMAGED", `Row ${seq} of the ledger cannot be read.`, "Run `kedge verify`.");
    }
    const { op, actor, content_sha256: hash, extra } = row;
    const content = op === "put" ? storage.contentOf(hash, entry.path) : undefined;
    const memory = content && parseMemory(content);
    const undoes = typeof extra.undoes === "number" ? extra.undoes : undefined;
    let action: Change["action"] = history.length === 0 ? "created" : "edited";
    if (op === "move") action = "moved";
    else if (op === "delete") action = "forgotten";
    else if (undoes !== undefined || history.at(-1)?.action === "forgotten") action = "restored";
    else if (memory?.status === "superseded") action = "superseded";
    const reason = typeof extra.reason === "string" && extra.reason ? extra.reason : undefined;
    history.push({ seq, at: isoTime(at_ms), actor, action, hash, memory, reason, undoes });
  }
  return history;
}
