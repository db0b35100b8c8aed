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
import {
  capturedPath,
  folderOf,
  nextChangeId,
  type Quarantined,
  quarantineRow,
  type ReviewEntry,
} from "../../store/quarantine.ts";
import type { Storage } from "../../store/storage.ts";
import type { Unpacked } from "./unpack.ts";

/** `file` is where its bytes are in the unpacked store, if it has any. */
export type Doubt = Omit<Quarantined, "change_id"> & { file: string | undefined };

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

/** False if this store has had the same change already. `path` is that of the memory, if it is about one. */
export function planDoubt(target: Storage, archive: Unpacked, plan: Plan, doubt: Doubt, path?: string): boolean {
  const { db } = target.catalog;
  const file = path === undefined ? undefined : plan.file(path);
  const sql = "SELECT 1 FROM reviews WHERE source = ? AND hash IS ? AND expected IS ?";
  if (db.get(sql, doubt.source, doubt.hash, file?.hash) || (path && target.catalog.file(path)?.change_id)) return false;
  const change_id = nextChangeId(db, doubt.source);
  checkFolder(target.site.root, folderOf(change_id));
  plan.record(quarantineRow({ ...doubt, change_id }, file && path ? { ...file, path } : undefined));
  plan.beforeRows.push(() => {
    const bytes = bytesAt(archive.storage, doubt.file);
    if (!bytes) return;
    const folder = join(target.site.root, folderOf(change_id));
    mkdirSync(folder, PRIVATE_FOLDER);
    replaceFile(join(folder, `${safeName(target, doubt.file?.replace(/\.q$/, "") ?? "")}.q`), bytes);
  });
  return true;
}
