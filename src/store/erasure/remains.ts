import type { RowDraft } from "../../ledger/row.ts";
import type { Memory } from "../../model/schemas.ts";
import { hasOwnTitle } from "../../model/text.ts";
import type { MemoryEntry } from "../catalog.ts";
import { rowsAbout } from "../history.ts";
import { parseMemory } from "../memory-file.ts";
import type { StoreParts } from "../parts.ts";
import { tryUnseal } from "../restricted.ts";
import { valuesRemoved } from "./distinctive.ts";
import { Passages } from "./passages.ts";

/** What a purge takes: that memory alone, its copies too, or all that holds its words. Its row says which. */
export type Reach = "memory" | "copies" | "matches";

/** All that is left of one memory, by which each place finds what to erase. */
export interface Remains {
  entry: MemoryEntry;
  reach: Reach;
  /** Each path that its file has had, and the hash of each revision. */
  paths: string[];
  hashes: string[];
  lastHash: string;
  /** The revisions that can still be read, which may be none. */
  revisions: Memory[];
  /** The keys that it has had. A captured memory's key names its source. */
  sources: string[];
  /** Its bodies, and the titles that were given to it. */
  texts: string[];
  passages: Passages;
}

const distinct = (values: (string | null | undefined)[]): string[] => [...new Set(values.flatMap((one) => one ?? []))];

/** The bytes that a memory's rows name. An adopted memory's first row replaced the other tool's file. */
export const hashesIn = (rows: RowDraft[]): string[] =>
  distinct(rows.flatMap(({ content_sha256, extra }) => [content_sha256, extra.before_sha256 as string | undefined]));

/** `planned` is for a memory that has yet to be purged. */
export function remainsOf(storage: StoreParts, entry: MemoryEntry, planned: Reach = "copies"): Remains {
  const rows = rowsAbout(storage, entry).map(({ row }) => row);
  const reach = (rows.findLast(({ extra }) => extra.mode === "purge")?.extra.reach as Reach | undefined) ?? planned;
  const hashes = hashesIn(rows);
  const paths = distinct([entry.path, ...rows.map(({ path }) => path)]);
  const files = { entry, reach, paths, hashes, lastHash: rows.at(-1)?.content_sha256 ?? entry.hash };
  if (reach === "memory") return { ...files, revisions: [], sources: [], texts: [], passages: new Passages([]) };
  const stored = hashes.flatMap((hash) => {
    const content = storage.contentOf(hash, entry.path);
    return (content && parseMemory(content)) ?? [];
  });
  const revisions = stored.flatMap((memory) => tryUnseal(storage, memory) ?? []);
  const texts = distinct(revisions.flatMap((memory) => [memory.body, hasOwnTitle(memory) ? memory.title : undefined]));
  const sources = distinct([entry.key, ...stored.map(({ key }) => key)]);
  const secrets = texts.flatMap((text) => valuesRemoved(text, storage.redact(text).text));
  const passages = new Passages(texts, { everyMatch: reach === "matches", secrets });
  return { ...files, revisions, sources, texts, passages };
}
