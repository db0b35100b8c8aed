import type { RowDraft } from "../../ledger/row.ts";
import type { Memory } from "../../model/schemas/memory.ts";
import { hasOwnTitle } from "../../model/text.ts";
import type { MemoryEntry } from "../db/catalog.ts";
import { rowsAbout } from "../memories/history.ts";
import { parseMemory } from "../memories/memory-file.ts";
import { tryUnseal } from "../memories/restricted.ts";
import type { EngineParts } from "../write/engine-parts.ts";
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

/** Gathers what is left of a memory. `planned` is the reach to assume if it has yet to be purged. */
export function remainsOf(engine: EngineParts, entry: MemoryEntry, planned: Reach = "copies"): Remains {
  const rows = rowsAbout(engine, entry).map(({ row }) => row);
  const reach = (rows.findLast(({ extra }) => extra.mode === "purge")?.extra.reach as Reach | undefined) ?? planned;
  const hashes = hashesIn(rows);
  const paths = distinct([entry.path, ...rows.map(({ path }) => path)]);
  const files = { entry, reach, paths, hashes, lastHash: rows.at(-1)?.content_sha256 ?? entry.hash };
  if (reach === "memory") return { ...files, revisions: [], sources: [], texts: [], passages: new Passages([]) };
  const stored = hashes.flatMap((hash) => {
    const content = engine.contentOf(hash, entry.path);
    return (content && parseMemory(content)) ?? [];
  });
  const revisions = stored.flatMap((memory) => tryUnseal(engine, memory) ?? []);
  const texts = distinct(revisions.flatMap((memory) => [memory.body, hasOwnTitle(memory) ? memory.title : undefined]));
  const sources = distinct([entry.key, ...stored.map(({ key }) => key)]);
  const secrets = texts.flatMap((text) => valuesRemoved(text, engine.redact(text).text));
  const passages = new Passages(texts, { everyMatch: reach === "matches", secrets });
  return { ...files, revisions, sources, texts, passages };
}
