// What was withheld in an archived store goes into this store's quarantine, whether or not it had been captured there.

import { mkdirSync } from "node:fs";
import { basename, join } from "node:path";
import { replaceFile } from "../../ledger/durable.ts";
import { sha256Hex } from "../../ledger/hash.ts";
import { safeName } from "../../review/changes.ts";
import { isMemoryName, MEMORIES } from "../../review/page.ts";
import type { FileEntry } from "../../store/catalog.ts";
import { findStoreFile, listFiles } from "../../store/files.ts";
import { PRIVATE_FOLDER } from "../../store/home.ts";
import { kindOfPath } from "../../store/memory-file.ts";
import { checkFolder } from "../../store/paths.ts";
import type { Plan } from "../../store/plan.ts";
import { nextChangeId, type Quarantined, quarantineRow, type ReviewEntry } from "../../store/quarantine.ts";
import { capturedPath, folderOf } from "../../store/quarantine-folder.ts";
import type { Storage } from "../../store/storage.ts";
import { PurgedText } from "./purged-text.ts";
import type { Unpacked } from "./unpack.ts";

/** `file` is where its bytes are in the unpacked store, if it has any. */
type Doubt = Omit<Quarantined, "change_id"> & { file: string | undefined };

function bytesAt({ site }: Storage, path: string | undefined): Buffer | undefined {
  const found = path && findStoreFile(site.root, path);
  return found instanceof Buffer ? found : undefined;
}

const captured = ({ site }: Storage, entry: ReviewEntry): Doubt => ({
  ...entry,
  file: capturedPath(site.root, entry.change_id),
});

function uncaptured(storage: Storage, path: string, reason: Doubt["reason"]): Doubt {
  const bytes = bytesAt(storage, path);
  return { source: sha256Hex(path), reason, hash: bytes ? sha256Hex(bytes) : null, kind: kindOfPath(path), file: path };
}

export function doubtAbout(
  { storage, absent }: Unpacked,
  { path, hash, live, change_id, foreign_seq }: FileEntry,
): Doubt | undefined {
  const pending =
    change_id && storage.catalog.db.get<ReviewEntry>("SELECT * FROM reviews WHERE change_id = ?", change_id);
  if (pending) return captured(storage, pending);
  if (!live) return undefined;
  if (foreign_seq !== null) return uncaptured(storage, path, "foreign");
  if (absent.has(path)) return uncaptured(storage, path, "deleted");
  const bytes = bytesAt(storage, path);
  return bytes && sha256Hex(bytes) !== hash ? uncaptured(storage, path, "edited") : undefined;
}

/** The files that were never memories. */
export function strangersIn({ storage }: Unpacked): Doubt[] {
  const { site, catalog } = storage;
  const pending = catalog.db.all<ReviewEntry>("SELECT * FROM reviews WHERE status = 'pending' AND path IS NULL");
  const planted = [...listFiles(site.root, `${MEMORIES}/`)].filter(
    (path) => isMemoryName(basename(path)) && !catalog.file(path),
  );
  const doubts = [
    ...pending.map((entry) => captured(storage, entry)),
    ...planted.map((path) => uncaptured(storage, path, "new")),
  ];
  // A change's id follows from its source, so one plan has room for one from each.
  return [...new Map(doubts.map((doubt) => [doubt.source, doubt])).values()];
}

/** Puts the changes that waited in an archived store into this one's quarantine. */
export class DoubtMerger {
  readonly #target: Storage;
  readonly #archive: Unpacked;
  readonly #purged: PurgedText;

  constructor(target: Storage, archive: Unpacked) {
    this.#target = target;
    this.#archive = archive;
    this.#purged = new PurgedText(target);
  }

  /** Whether this store has had the same change, to the revision `expected` if one is given. */
  hasHad({ source, hash }: Doubt, expected?: string): boolean {
    const sql = "SELECT 1 FROM reviews WHERE source = ? AND hash IS ? AND expected IS coalesce(?, expected)";
    return !!this.#target.catalog.db.get(sql, source, hash, expected);
  }

  /** False if it adds nothing. `path` is that of the memory, if it is about one. Purged text stays behind. */
  plan(plan: Plan, doubt: Doubt, path?: string): boolean {
    const { catalog, site } = this.#target;
    const file = path === undefined ? undefined : plan.file(path);
    if (this.hasHad(doubt, file?.hash) || (path && catalog.file(path)?.change_id)) return false;
    const found = bytesAt(this.#archive.storage, doubt.file);
    const isKept = found !== undefined && !this.#purged.isIn(found);
    if (!isKept && !file) return false;
    const change_id = nextChangeId(catalog.db, doubt.source);
    checkFolder(site.root, folderOf(change_id));
    plan.record(quarantineRow({ ...doubt, change_id }, file && path ? { ...file, path } : undefined));
    const name = `${safeName(this.#target, doubt.file?.replace(/\.q$/, "") ?? "")}.q`;
    const keep = (): void => {
      mkdirSync(join(site.root, folderOf(change_id)), PRIVATE_FOLDER);
      replaceFile(join(site.root, folderOf(change_id), name), bytesAt(this.#archive.storage, doubt.file) ?? "");
    };
    if (isKept) plan.beforeRows.push(keep);
    return true;
  }
}
