// Gives each memory file that matches the adopted ledger a revision in Kedge's form, at the path that it has.

import type { Workspace } from "../../code/workspace.ts";
import { findRow } from "../../ledger/lookup.ts";
import { KedgeError, orRefusal } from "../../model/errors.ts";
import type { Anchor } from "../../model/schemas/memory.ts";
import { defaultTitle } from "../../model/text.ts";
import { sha256Hex } from "../../platform/hash.ts";
import { fingerprintOf } from "../../store/home/index.ts";
import {
  isRestricted,
  MemoryPlan,
  readStoreFile,
  Scrubber,
  type StoreEngine,
  scrubRequest,
} from "../../store/index.ts";
import { audienceOf, type FileEntry, isWritable, secretsInFile } from "../../store/maintenance.ts";
import { type BrainMemory, mayHoldMemory, parseBrainMemory } from "../brain-memory.ts";
import type { Adoption } from "./adoption-state.ts";

const BATCH_FILES = 2000;

interface Conversion extends BrainMemory {
  file: FileEntry;
  anchors: Anchor[];
  /** Whether the other tool's bytes may be kept as the revision before. */
  isKept: boolean;
}

/** Reads the source, since a file with a secret was never copied. Only bytes that have their row's hash count. */
async function prepare(
  engine: StoreEngine,
  workspace: Workspace,
  source: string,
  store: string,
  file: FileEntry,
): Promise<Conversion | undefined> {
  const bytes = mayHoldMemory(file.path) && isWritable(file.path) && readStoreFile(source, file.path);
  if (!(bytes instanceof Buffer) || sha256Hex(bytes) !== file.hash) return undefined;
  const memory = orRefusal(() => parseBrainMemory(bytes, store, file.path));
  // The preview has already reported each file that cannot be parsed.
  if (memory instanceof KedgeError) return undefined;
  const { title = "", body } = memory.request;
  const anchors = await workspace.anchorOld(`${title}\n\n${body}`.trimStart(), []);
  return {
    ...memory,
    file,
    anchors,
    isKept: !isRestricted(memory.request) && secretsInFile(engine.redact, bytes).length === 0,
  };
}

function planConversion(
  memories: MemoryPlan,
  store: string,
  { file, request, record, consent, anchors, isKept }: Conversion,
): void {
  const { engine, plan } = memories;
  if (plan.file(file.path)?.id || engine.catalog.files.at(file.path)?.foreign_seq) return;
  const scrub = new Scrubber(engine);
  const {
    key,
    title,
    body,
    tags = [],
    classification,
    ...rest
  } = scrubRequest({ ...request, anchors, hasGivenAnchors: false }, scrub);
  const { kind = "fact", agent = memories.actor, created_at = plan.now } = rest;
  const imported_from = {
    format: "store",
    record: scrub.line(record),
    store,
    chain: findRow(engine.storePaths.root, file)?.chain,
  };
  const labels = {
    origin: "imported",
    audience: audienceOf(kind, agent, "imported"),
    sync_class: "private",
    status: "active",
  } as const;
  const words = { title: title ?? defaultTitle(body), body, tags, anchors };
  const fields = {
    key,
    kind,
    ...words,
    created_at,
    agent,
    ...labels,
    classification,
    consent,
    extra: { imported_from },
  };
  const { id } = memories.create(fields, { path: file.path }).memory;
  if (!isKept) plan.unkept.add(file.hash);
  if (!file.live) memories.forget(id, "deleted before the store was adopted");
}

/**
 * Returns the refusals by path: those stay plain files. A converted file has an id, so after an interruption this goes
 * on where it stopped.
 */
export async function convertFiles(
  engine: StoreEngine,
  workspace: Workspace,
  { source, rows }: Adoption,
  advance: () => void,
): Promise<Map<string, KedgeError>> {
  const refused = new Map<string, KedgeError>();
  const store = fingerprintOf(engine.storePaths.root);
  const after = (path = ""): Promise<FileEntry[]> =>
    engine.read(() => engine.catalog.files.withoutMemory(rows, path, BATCH_FILES));
  for (let files = await after(); files.length > 0; files = await after(files.at(-1)?.path)) {
    const conversions: Conversion[] = [];
    for (const file of files) {
      advance();
      const conversion = await prepare(engine, workspace, source, store, file);
      if (conversion) conversions.push(conversion);
    }
    await engine.write(
      (plan) => {
        const memories = new MemoryPlan(engine, plan, { origin: "imported" });
        for (const conversion of conversions) {
          const refusal = orRefusal(() => plan.attempt(() => planConversion(memories, store, conversion)));
          if (refusal instanceof KedgeError) refused.set(conversion.file.path, refusal);
        }
      },
      { urgent: true },
    );
  }
  return refused;
}
