// The export for sharing: what is shareable and active, and nothing of the ledger but a hash for each memory.

import { findRow } from "../ledger/lookup.ts";
import { isDenial } from "../model/errors.ts";
import { type OnProgress, startStep } from "../model/progress.ts";
import { specOf } from "../model/text.ts";
import type { EXPORT_FORMATS, SharedLine } from "../model/transfer-schemas.ts";
import type { MemoryEntry } from "../store/catalog.ts";
import { fingerprintOf } from "../store/manifest.ts";
import { parseMemory } from "../store/memory-file.ts";
import type { Scope } from "../store/scope.ts";
import { Scrubber } from "../store/scrub.ts";
import type { Storage } from "../store/storage.ts";
import { findMemory, vouch } from "../store/vouch.ts";
import { checkOutput, inChunks, writeOutput } from "./output.ts";
import { MARK, renderSection } from "./shared-markdown.ts";

export type ExportFormat = (typeof EXPORT_FORMATS)[number];

export interface ExportOptions {
  /** The default is Markdown for a name that ends in `.md`, and JSON Lines for any other. */
  format?: ExportFormat | undefined;
  /** Replace a file that is not an earlier export. */
  force?: boolean | undefined;
  onProgress?: OnProgress;
}

export interface Exported {
  path: string;
  format: ExportFormat;
  exported: number;
  /** The memories that stayed behind. `reasons` says why, with a count for each. */
  skipped: number;
  reasons: Record<string, number>;
}

const WRITERS: Record<ExportFormat, { render(line: SharedLine): string; sign: RegExp }> = {
  jsonl: { render: (line) => `${JSON.stringify(line)}\n`, sign: /^\{.*"source":\{"store":/ },
  markdown: { render: renderSection, sign: new RegExp(`^${MARK}`) },
};

/** The memory as it may leave, or why it may not. Its session stays behind, as it does from a hub. */
function lineOf(storage: Storage, store: string, entry: MemoryEntry): SharedLine | string {
  if (entry.status !== "active") return entry.purged ? "purged" : entry.status;
  const { content } = vouch(storage, entry);
  const memory = content && parseMemory(content);
  if (!memory) return "withheld";
  if (memory.sync_class !== "shareable") return "private";
  try {
    // The owner may have added a pattern, or a denied word, since it was saved.
    const scrub = new Scrubber(storage);
    const { title, body, tags, anchors } = scrub.words(memory);
    const { id, rev, kind, key, agent, created_at, updated_at } = memory;
    const source = { store, chain: findRow(storage.site.root, entry)?.chain ?? "", id, rev, updated_at, anchors };
    const specs = [...new Set(anchors.map(specOf))];
    return { title, body, kind, tags, key: key && scrub.name(key), agent, created_at, anchors: specs, source };
  } catch (error) {
    if (!isDenial(error)) throw error;
    return "on the denylist";
  }
}

export async function exportShareable(
  storage: Storage,
  scope: Scope,
  path: string,
  options: ExportOptions,
): Promise<Exported> {
  const { format = /\.(md|markdown)$/i.test(path) ? "markdown" : "jsonl", force, onProgress } = options;
  const { render, sign } = WRITERS[format];
  const file = checkOutput(storage.site.root, path, sign, force);
  const result: Exported = { path: file, format, exported: 0, skipped: 0, reasons: {} };
  const store = fingerprintOf(storage.site.root);
  function* entries(): Generator<MemoryEntry> {
    for (const page of storage.catalog.pagesOfMemories(scope, "1")) yield* page;
  }
  function* texts(): Generator<string> {
    const total = storage.catalog.db.get<{ docs: number }>("SELECT max(doc) AS docs FROM memories")?.docs;
    const advance = startStep(onProgress, "Exporting memories", total);
    for (const entry of entries()) {
      advance();
      let line = lineOf(storage, store, entry);
      // Another process may have changed it since its page was read.
      if (line === "withheld") line = lineOf(storage, store, findMemory(storage, scope, entry.id));
      if (typeof line === "string") {
        result.skipped++;
        result.reasons[line] = (result.reasons[line] ?? 0) + 1;
      } else {
        result.exported++;
        yield render(line);
      }
    }
  }
  await storage.read(() => writeOutput(file, inChunks(texts())));
  return result;
}
