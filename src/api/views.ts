import { join } from "node:path";
import type { Caller } from "../model/caller.ts";
import { isoTime } from "../model/dates.ts";
import type { Memory } from "../model/schemas.ts";
import type { Freshness, Kind, Origin } from "../model/vocabulary.ts";
import type { MemoryEntry } from "../store/catalog.ts";
import { parseMemory } from "../store/memory-file.ts";
import type { Storage } from "../store/storage.ts";
import { vouch } from "../store/vouch.ts";

/** A memory as the doors show it. */
export interface MemoryView extends Omit<Memory, "key" | "session"> {
  key: string | null;
  session: string | null;
  freshness: Freshness;
  /** Why it is withheld or in doubt, if it is. */
  reason: string | null;
  /** The absolute path of its Markdown file. */
  file: string;
  /** That file's hash on the ledger, for an edit's `if_hash`. */
  hash: string;
  seq: number;
}

export interface Hit {
  id: string;
  key: string | null;
  /** `map` and `canon` hits are not memories: they come from git, with the origin `derived`. */
  kind: Kind | "map" | "canon";
  title: string;
  snippet: string;
  tags: string[];
  freshness: Freshness;
  agent: string;
  origin: Origin | "derived";
  created_at: string;
  score: number;
}

/** All that is known of a memory whose text is in neither its file nor the revisions. */
function lostMemory({ id, kind, created_ms }: MemoryEntry): Memory {
  const at = isoTime(created_ms);
  const labels = { agent: "owner", origin: "owner", audience: "project", sync_class: "private" } as const;
  return {
    id,
    kind,
    rev: "",
    parents: [],
    title: "",
    body: "",
    tags: [],
    created_at: at,
    updated_at: at,
    status: "quarantined",
    ...labels,
  };
}

/** Never shows bytes that the ledger does not explain, and shows an agent the text of active memories only. */
export function viewOf(storage: Storage, caller: Caller, entry: MemoryEntry): MemoryView {
  const { content, doubt } = vouch(storage, entry);
  const recorded = content ?? storage.contentOf(entry.hash, entry.path);
  const memory = (recorded && parseMemory(recorded)) ?? lostMemory(entry);
  const status = !entry.live ? "forgotten" : doubt ? "quarantined" : memory.status;
  return {
    ...memory,
    ...(caller.agent !== undefined && status !== "active" && { title: "", body: "", tags: [] }),
    key: memory.key ?? null,
    session: memory.session ?? null,
    status,
    freshness: "unanchored",
    reason: status === "quarantined" ? (doubt ?? null) : null,
    file: join(storage.site.root, entry.path),
    hash: entry.hash,
    seq: entry.seq,
  };
}
