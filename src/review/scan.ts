// Scans a store, a page at a time, for files that were changed outside Kedge, and moves them into quarantine.
import { accessSync, constants } from "node:fs";
import { dirname, join } from "node:path";
import { systemCode } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import type { ScanInput } from "../model/schemas/review.ts";
import { CHANGE_ID } from "../model/vocabulary.ts";
import { sha256Hex } from "../platform/hash.ts";
import { refuseIfOwnedByOther } from "../store/home/index.ts";
import { checkFolder, EVERY_AGENT, findMemory, type Plan, type StoreEngine, type WriteMode } from "../store/index.ts";
import { folderOf, isBeingWritten, kindOfPath, quarantineRow } from "../store/maintenance.ts";
import { compareWithLedger, type Finding } from "./compare-with-ledger.ts";
import { type Page, readPage, type UnavailableFile } from "./file-pages.ts";
import { type OutsideChange, recordedTitle, safeName } from "./outside-changes.ts";

export interface Scanned {
  changes: OutsideChange[];
  /** How many files this page looked at. */
  scanned: number;
  unavailable: UnavailableFile[];
  /** The cursor of the next page, or null after the last. */
  next: string | null;
}

interface ScannedPage extends Omit<Scanned, "changes"> {
  findings: Finding[];
}

/** Throws unless the caller may capture all of these. It is asked under the lock, just before the commit. */
export type Permit = (findings: Finding[]) => void;

type Wanted = Omit<ScanInput, "capture"> & { within?: string };

/** The file of each memory or change. A memory that the ledger lacks may still have one, which is named after it. */
function filesNamedBy(engine: StoreEngine, ids: string[]): Page["files"] {
  let all: Page["files"] | undefined;
  return ids.flatMap((id): Page["files"] => {
    const entry = engine.catalog.memoryById(id);
    if (entry) return [[entry.path, entry]];
    all ??= readPage(engine).files;
    if (CHANGE_ID.test(id)) return all.filter(([path]) => engine.catalog.reviews.nextId(sha256Hex(path)) === id);
    const named = all.filter(([path]) => path.endsWith(`/${id}.md`));
    if (named.length === 0) findMemory(engine, EVERY_AGENT, id);
    return named;
  });
}

function pageFor(engine: StoreEngine, { ids, cursor = "", limit = LIMITS.scanFiles, within }: Wanted): Page {
  const after = Buffer.from(cursor, "base64url").toString();
  if (!ids) return readPage(engine, { within, after, limit });
  const named = [...new Map(filesNamedBy(engine, ids))];
  const rest = named.filter(([path]) => path > after).sort(([a], [b]) => (a < b ? -1 : 1));
  const files = rest.slice(0, limit);
  return { files, unavailable: [], last: rest.length > limit ? files.at(-1)?.[0] : undefined };
}

const compareAgain = (engine: StoreEngine, findings: Finding[]): Finding[] =>
  findings.flatMap(({ path }) => compareWithLedger(engine, path, engine.catalog.files.at(path)) ?? []);

/** Looks at one page of files, and changes none. */
export async function scanPage(engine: StoreEngine, wanted: Wanted, signal?: AbortSignal): Promise<ScannedPage> {
  const { isRacing, ...seen } = await engine.read(() => {
    const { files, unavailable, last } = pageFor(engine, wanted);
    const findings = files.flatMap(([path, entry]) => compareWithLedger(engine, path, entry) ?? []);
    return {
      findings,
      scanned: files.length,
      unavailable: unavailable.map(({ path, reason }) => ({ path: engine.redact(path).text, reason })),
      next: last === undefined ? null : Buffer.from(last).toString("base64url"),
      isRacing: findings.length > 0 && !engine.isReadOnly && isBeingWritten(engine),
    };
  });
  // A file that cannot be read is no outside change, and must not be quarantined as one.
  if (seen.findings.length + seen.unavailable.length > 0) refuseIfOwnedByOther(engine.storePaths);
  if (!isRacing) return seen;
  // Another process's commit changes files before the index. Under the lock the two agree.
  const findings = await engine.locked(async (lock) => {
    await engine.settle(lock);
    return compareAgain(engine, seen.findings);
  }, signal);
  return { ...seen, findings };
}

export function describeFinding(
  engine: StoreEngine,
  finding: Finding,
  captured_at: string | null = null,
): OutsideChange {
  const { change_id, path, reason, hash, recorded } = finding;
  return {
    change_id,
    id: recorded?.id ?? null,
    name: recordedTitle(engine, recorded?.hash) ?? safeName(engine, path),
    reason,
    status: captured_at ? "pending" : "found",
    hash,
    expected_hash: recorded?.hash ?? null,
    captured_at,
  };
}

export function obstacleToMoving(engine: StoreEngine, { path, isDetachable }: Finding): UnavailableFile | undefined {
  try {
    if (isDetachable) accessSync(join(engine.storePaths.root, dirname(path)), constants.W_OK);
    return undefined;
  } catch (error) {
    const reason = `It cannot be moved (${systemCode(error)}). Check its folder's permissions.`;
    return { path: engine.redact(path).text, reason };
  }
}

function planQuarantine(engine: StoreEngine, plan: Plan, finding: Finding): void {
  const { change_id, path, reason, hash, recorded } = finding;
  checkFolder(engine.storePaths.root, folderOf(change_id));
  plan.record(quarantineRow({ change_id, source: sha256Hex(path), reason, hash, kind: kindOfPath(path) }, recorded));
  if (finding.isDetachable) plan.quarantine.detach.push({ from: path, change_id, name: safeName(engine, path) });
}

/**
 * Quarantines the findings in `seen` whose files have not changed since. A planted file can be what froze the store, so
 * a recoverable freeze does not stop this.
 */
export async function capture(
  engine: StoreEngine,
  seen: Finding[],
  permit: Permit,
  mode: WriteMode,
): Promise<Pick<Scanned, "changes" | "unavailable">> {
  if (seen.length === 0) return { changes: [], unavailable: [] };
  const hashes = new Map(seen.map(({ path, hash }) => [path, hash]));
  const build = (plan: Plan) => {
    const unavailable: UnavailableFile[] = [];
    const findings = compareAgain(engine, seen).filter((finding) => {
      const { path, hash } = finding;
      const isMoving = hash !== hashes.get(path);
      const obstacle = isMoving
        ? { path: engine.redact(path).text, reason: "It is still being written. Scan again." }
        : obstacleToMoving(engine, finding);
      if (obstacle) unavailable.push(obstacle);
      return !obstacle;
    });
    for (const finding of findings) planQuarantine(engine, plan, finding);
    const changes = findings.map((finding) => describeFinding(engine, finding, plan.now));
    permit(findings);
    return { changes, unavailable };
  };
  return engine.write(build, { ...mode, urgent: true });
}
