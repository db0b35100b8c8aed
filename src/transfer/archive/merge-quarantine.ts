// What was withheld in an archived store goes into this store's quarantine, whether or not it had been captured there.

import { mkdirSync } from "node:fs";
import { basename, join } from "node:path";
import { PRIVATE_FOLDER, replaceFile } from "../../platform/durable.ts";
import { sha256Hex } from "../../platform/hash.ts";
import { isMemoryName, MEMORIES } from "../../review/file-pages.ts";
import { safeName } from "../../review/outside-changes.ts";
import { capturedPath, checkFolder, type Plan, type StoreEngine } from "../../store/index.ts";
import {
  type FileEntry,
  findStoreFile,
  folderOf,
  kindOfPath,
  listFiles,
  type Quarantined,
  quarantineRow,
  type ReviewEntry,
} from "../../store/maintenance.ts";
import { PurgedText } from "./purged-text.ts";
import type { Unpacked } from "./unpack.ts";

/** An outside change in the archived store. `file` is where its bytes are in the unpacked store, if it has any. */
type ArchivedChange = Omit<Quarantined, "change_id"> & { file: string | undefined };

function bytesAt({ storePaths }: StoreEngine, path: string | undefined): Buffer | undefined {
  const found = path && findStoreFile(storePaths.root, path);
  return found instanceof Buffer ? found : undefined;
}

const captured = ({ storePaths }: StoreEngine, entry: ReviewEntry): ArchivedChange => ({
  ...entry,
  file: capturedPath(storePaths.root, entry.change_id),
});

function uncaptured(engine: StoreEngine, path: string, reason: ArchivedChange["reason"]): ArchivedChange {
  const bytes = bytesAt(engine, path);
  return { source: sha256Hex(path), reason, hash: bytes ? sha256Hex(bytes) : null, kind: kindOfPath(path), file: path };
}

export function outsideChangeTo(
  { engine, absent }: Unpacked,
  { path, hash, live, change_id, foreign_seq }: FileEntry,
): ArchivedChange | undefined {
  const pending = change_id && engine.catalog.reviews.byId(change_id);
  if (pending) return captured(engine, pending);
  if (!live) return undefined;
  if (foreign_seq !== null) return uncaptured(engine, path, "foreign");
  if (absent.has(path)) return uncaptured(engine, path, "deleted");
  const bytes = bytesAt(engine, path);
  return bytes && sha256Hex(bytes) !== hash ? uncaptured(engine, path, "edited") : undefined;
}

/** The files that were never memories. */
export function unknownFilesIn({ engine }: Unpacked): ArchivedChange[] {
  const { storePaths, catalog } = engine;
  const pending = catalog.reviews.list({}).filter(({ path }) => path === null);
  const planted = [...listFiles(storePaths.root, `${MEMORIES}/`)].filter(
    (path) => isMemoryName(basename(path)) && !catalog.files.at(path),
  );
  const changes = [
    ...pending.map((entry) => captured(engine, entry)),
    ...planted.map((path) => uncaptured(engine, path, "new")),
  ];
  // A change's id follows from its source, so one plan has room for one from each.
  return [...new Map(changes.map((change) => [change.source, change])).values()];
}

/** Puts the changes that waited in an archived store into this one's quarantine. */
export class QuarantineMerger {
  readonly #target: StoreEngine;
  readonly #archive: Unpacked;
  readonly #purged: PurgedText;

  constructor(target: StoreEngine, archive: Unpacked) {
    this.#target = target;
    this.#archive = archive;
    this.#purged = new PurgedText(target);
  }

  /** Whether this store has had the same change, to the revision `expected` if one is given. */
  hasHad({ source, hash }: ArchivedChange, expected?: string): boolean {
    const earlier = this.#target.catalog.reviews.bySource(source);
    return earlier.some((entry) => entry.hash === hash && entry.expected === (expected ?? entry.expected));
  }

  /** False if it adds nothing. `path` is that of the memory, if it is about one. Purged text stays behind. */
  plan(plan: Plan, change: ArchivedChange, path?: string): boolean {
    const { catalog, storePaths } = this.#target;
    const file = path === undefined ? undefined : plan.file(path);
    if (this.hasHad(change, file?.hash) || (path && catalog.files.at(path)?.change_id)) return false;
    const found = bytesAt(this.#archive.engine, change.file);
    const isKept = found !== undefined && !this.#purged.isIn(found);
    if (!isKept && !file) return false;
    const change_id = catalog.reviews.nextId(change.source);
    checkFolder(storePaths.root, folderOf(change_id));
    plan.record(quarantineRow({ ...change, change_id }, file && path ? { ...file, path } : undefined));
    const name = `${safeName(this.#target, change.file?.replace(/\.q$/, "") ?? "")}.q`;
    const keep = (): void => {
      mkdirSync(join(storePaths.root, folderOf(change_id)), PRIVATE_FOLDER);
      replaceFile(join(storePaths.root, folderOf(change_id), name), bytesAt(this.#archive.engine, change.file) ?? "");
    };
    if (isKept) plan.beforeRows.push(keep);
    return true;
  }
}
