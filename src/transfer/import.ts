import { anchorRequest, givenAnchorsByKey } from "../code/anchor/requests.ts";
import type { Workspace } from "../code/workspace.ts";
import type { Caller } from "../model/caller.ts";
import { KedgeError } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import type { RememberRequest } from "../model/schemas.ts";
import { MemoryPlan } from "../store/memory-plan.ts";
import { type AnchoredRequest, planRemember } from "../store/remember.ts";
import type { Storage } from "../store/storage.ts";
import { parseImportLine } from "./json-lines.ts";
import { type ImportSource, readLines } from "./lines.ts";

/** A batch shares its syncs, and other writers get their turn between batches. */
const BATCH_LINES = 4000;
const BATCH_BYTES = 4 * 1024 * 1024;
const REPORTED_LINES = 100;

export interface Imported {
  imported: number;
  /** Lines that added nothing: `duplicates` plus `refused`. */
  skipped: number;
  /** Lines that the store already held, or had retired or purged. */
  duplicates: number;
  refused: number;
  /** The first hundred refused lines. */
  errors: { line: number; error: string }[];
  /** How many memories had each kind of secret removed. */
  redacted: Record<string, number>;
}

export interface ImportOptions {
  dryRun?: boolean | undefined;
  onProgress?: ((progress: { lines: number; bytes: number }) => void) | undefined;
}

interface Pending {
  line: number;
  request: RememberRequest;
}

const emptyReport = (): Imported => ({ imported: 0, skipped: 0, duplicates: 0, refused: 0, errors: [], redacted: {} });

/** A refusal is that line's alone, and the import goes on. Any other failure ends it. */
function refuse(report: Imported, line: number, error: unknown): void {
  if (!(error instanceof KedgeError) || error.exitCode !== 2 || error.code === "INVALID_SETTINGS") throw error;
  report.skipped++;
  if (error.code === "PURGED") {
    report.duplicates++;
    return;
  }
  report.refused++;
  if (report.errors.length < 2 * REPORTED_LINES) report.errors.push({ line, error: error.message });
}

function attempt(report: Imported, line: number, work: () => void): void {
  try {
    work();
  } catch (error) {
    refuse(report, line, error);
  }
}

/** Streams JSON Lines into the store, in order. Lines that it already holds are skipped, so a rerun resumes. */
export async function importJsonLines(
  { storage, caller, workspace }: { storage: Storage; caller: Caller; workspace: Workspace },
  source: ImportSource,
  { dryRun = false, onProgress }: ImportOptions,
): Promise<Imported> {
  const importer: Caller = caller.agent === undefined ? { origin: "imported" } : caller;
  let report = emptyReport();
  // A dry run commits nothing, so one plan must carry on for later lines to meet earlier ones.
  let rehearsal: MemoryPlan | undefined;

  const save = async (batch: Pending[]): Promise<void> => {
    const byKey = await givenAnchorsByKey(
      storage,
      batch.map(({ request }) => request),
    );
    const anchored: { line: number; request: AnchoredRequest }[] = [];
    for (const { line, request } of batch) {
      try {
        anchored.push({ line, request: await anchorRequest(workspace, request, byKey) });
      } catch (error) {
        refuse(report, line, error);
      }
    }
    report = await storage.write(
      (plan) => {
        const memories = rehearsal ?? new MemoryPlan(storage, plan, importer);
        if (dryRun) rehearsal = memories;
        const next = structuredClone(report);
        for (const { line, request } of anchored) {
          attempt(next, line, () => {
            const { outcome, redacted } = memories.plan.attempt(() => planRemember(memories, request));
            if (outcome === "unchanged") {
              next.duplicates++;
              next.skipped++;
            } else next.imported++;
            for (const kind of redacted) next.redacted[kind] = (next.redacted[kind] ?? 0) + 1;
          });
        }
        return next;
      },
      { dryRun },
    );
  };

  let batch: Pending[] = [];
  let batchStart = 0;
  for await (const lines of readLines(source, LIMITS.importLineBytes)) {
    for (const { number, bytes } of lines) {
      attempt(report, number, () => {
        const request = parseImportLine(bytes);
        if (request) batch.push({ line: number, request });
      });
    }
    const last = lines.at(-1);
    if (!last || (batch.length < BATCH_LINES && last.end - batchStart < BATCH_BYTES)) continue;
    await save(batch);
    batch = [];
    batchStart = last.end;
    onProgress?.({ lines: last.number, bytes: last.end });
  }
  await save(batch);
  return { ...report, errors: report.errors.sort((a, b) => a.line - b.line).slice(0, REPORTED_LINES) };
}
