import { accessSync, constants } from "node:fs";
import { dirname, join } from "node:path";
import { sha256Hex } from "../ledger/hash.ts";
import { systemCode } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import type { ScanInput } from "../model/review-schemas.ts";
import { CHANGE_ID } from "../model/vocabulary.ts";
import { kindOfPath } from "../store/memory-file.ts";
import { refuseIfOwnedByOther } from "../store/ownership.ts";
import { checkFolder } from "../store/paths.ts";
import type { Plan } from "../store/plan.ts";
import { nextChangeId, quarantineRow } from "../store/quarantine.ts";
import { folderOf } from "../store/quarantine-folder.ts";
import type { Storage, WriteMode } from "../store/storage.ts";
import { findMemory, isBeingWritten } from "../store/vouch.ts";
import { type OutsideChange, recordedTitle, safeName } from "./changes.ts";
import { examine, type Finding } from "./examine.ts";
import { type Page, readPage, type UnavailableFile } from "./page.ts";

export interface Scanned {
  changes: OutsideChange[];
  /** How many files this page looked at. */
  scanned: number;
  unavailable: UnavailableFile[];
  /** The cursor of the next page, or null after the last. */
  next: string | null;
}

export interface Look extends Omit<Scanned, "changes"> {
  findings: Finding[];
}

/** Throws unless the caller may capture all of these. It is asked under the lock, just before the commit. */
export type Permit = (findings: Finding[]) => void;

type Wanted = Omit<ScanInput, "capture"> & { within?: string };

/** The file of each memory or change. A memory that the ledger lacks may still have one, which is named after it. */
function filesNamedBy(storage: Storage, ids: string[]): Page["files"] {
  let all: Page["files"] | undefined;
  return ids.flatMap((id): Page["files"] => {
    const entry = storage.catalog.memoryById(id);
    if (entry) return [[entry.path, entry]];
    all ??= readPage(storage, { within: "", after: "", limit: 2 ** 31 }).files;
    if (CHANGE_ID.test(id)) return all.filter(([path]) => nextChangeId(storage.catalog.db, sha256Hex(path)) === id);
    const named = all.filter(([path]) => path.endsWith(`/${id}.md`));
    if (named.length === 0) findMemory(storage, { isolated: false }, id);
    return named;
  });
}

function pageFor(storage: Storage, { ids, cursor = "", limit = LIMITS.scanFiles, within = "" }: Wanted): Page {
  const after = Buffer.from(cursor, "base64url").toString();
  if (!ids) return readPage(storage, { within, after, limit });
  const named = [...new Map(filesNamedBy(storage, ids))];
  const rest = named.filter(([path]) => path > after).sort(([a], [b]) => (a < b ? -1 : 1));
  const files = rest.slice(0, limit);
  return { files, unavailable: [], last: rest.length > limit ? files.at(-1)?.[0] : undefined };
}

const examineAgain = (storage: Storage, findings: Finding[]): Finding[] =>
  findings.flatMap(({ path }) => examine(storage, path, storage.catalog.file(path)) ?? []);

/** Looks at one page of files, and changes none. */
export async function look(storage: Storage, wanted: Wanted, signal?: AbortSignal): Promise<Look> {
  const { isRacing, ...seen } = await storage.read(() => {
    const { files, unavailable, last } = pageFor(storage, wanted);
    const findings = files.flatMap(([path, entry]) => examine(storage, path, entry) ?? []);
    return {
      findings,
      scanned: files.length,
      unavailable: unavailable.map(({ path, reason }) => ({ path: storage.redact(path).text, reason })),
      next: last === undefined ? null : Buffer.from(last).toString("base64url"),
      isRacing: findings.length > 0 && !storage.isReadOnly && isBeingWritten(storage),
    };
  });
  // A file that cannot be read is no outside change, and must not be quarantined as one.
  if (seen.findings.length + seen.unavailable.length > 0) refuseIfOwnedByOther(storage.site);
  if (!isRacing) return seen;
  // Another process's commit changes files before the index. Under the lock the two agree.
  const findings = await storage.locked(async (lock) => {
    await storage.settle(lock);
    return examineAgain(storage, seen.findings);
  }, signal);
  return { ...seen, findings };
}

export function describeFinding(storage: Storage, finding: Finding, captured_at: string | null = null): OutsideChange {
  const { change_id, path, reason, hash, recorded } = finding;
  return {
    change_id,
    id: recorded?.id ?? null,
    name: recordedTitle(storage, recorded?.hash) ?? safeName(storage, path),
    reason,
    status: captured_at ? "pending" : "found",
    hash,
    expected_hash: recorded?.hash ?? null,
    captured_at,
  };
}

function obstacleToMoving(storage: Storage, { path, isDetachable }: Finding): UnavailableFile | undefined {
  try {
    if (isDetachable) accessSync(join(storage.site.root, dirname(path)), constants.W_OK);
    return undefined;
  } catch (error) {
    const reason = `It cannot be moved (${systemCode(error)}). Check its folder's permissions.`;
    return { path: storage.redact(path).text, reason };
  }
}

function planQuarantine(storage: Storage, plan: Plan, finding: Finding): void {
  const { change_id, path, reason, hash, recorded } = finding;
  checkFolder(storage.site.root, folderOf(change_id));
  plan.record(quarantineRow({ change_id, source: sha256Hex(path), reason, hash, kind: kindOfPath(path) }, recorded));
  if (finding.isDetachable) plan.quarantine.detach.push({ from: path, change_id, name: safeName(storage, path) });
}

/**
 * Quarantines those of `seen` that have not changed since. A planted file can be what froze the store, so a
 * recoverable freeze does not stop this.
 */
export async function capture(
  storage: Storage,
  seen: Finding[],
  permit: Permit,
  mode: WriteMode,
): Promise<Pick<Scanned, "changes" | "unavailable">> {
  if (seen.length === 0) return { changes: [], unavailable: [] };
  const hashes = new Map(seen.map(({ path, hash }) => [path, hash]));
  const build = (plan: Plan) => {
    const unavailable: UnavailableFile[] = [];
    const findings = examineAgain(storage, seen).filter((finding) => {
      const { path, hash } = finding;
      const isMoving = hash !== hashes.get(path);
      const obstacle = isMoving
        ? { path: storage.redact(path).text, reason: "It is still being written. Scan again." }
        : obstacleToMoving(storage, finding);
      if (obstacle) unavailable.push(obstacle);
      return !obstacle;
    });
    for (const finding of findings) planQuarantine(storage, plan, finding);
    const changes = findings.map((finding) => describeFinding(storage, finding, plan.now));
    permit(findings);
    return { changes, unavailable };
  };
  return storage.write(build, { ...mode, urgent: true });
}
