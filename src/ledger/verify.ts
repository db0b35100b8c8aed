import { KedgeError } from "../model/errors.ts";
import { withFile } from "../platform/durable.ts";
import { hasBrokenSeal } from "./compacted.ts";
import { describeDamage, valueOrDamage } from "./damage.ts";
import { readHead, readPeaks } from "./head.ts";
import { auditPath, isCompacted, listSegments } from "./segments.ts";
import type { Tip } from "./tip.ts";
import { type Visit, walkLedger } from "./walk.ts";

export interface Verification {
  /** How many rows are good. */
  rows: number;
  head: number | undefined;
  tip: Tip;
  problem?: { seq?: number; message: string; remedy?: string };
  /** How many rows the peaks cover, if that is too few. Writers may leave them so, and the next append updates them. */
  stalePeaks?: number;
}

/**
 * Checks every row, then HEAD and the peaks against them, and reports the first problem.
 * It writes nothing and takes no lock, so a commit in progress shows as a problem at the tail.
 */
export function verifyLedger(root: string, visit?: Visit): Verification {
  const { tip, damage } = walkLedger(root, { visit });
  const head = valueOrDamage(() => readHead(root));
  const result = { rows: tip.seq, head: head instanceof KedgeError ? undefined : head, tip };
  if (damage) {
    return { ...result, problem: { seq: damage.seq, message: describeDamage(damage) } };
  }
  const peaks = valueOrDamage(() => readPeaks(root));
  const message = headProblem(head, tip) ?? peaksProblem(peaks, tip);
  const problem = message ? { message } : containerProblem(root);
  if (problem) return { ...result, problem };
  return peaks && "seq" in peaks && peaks.seq < tip.seq ? { ...result, stalePeaks: peaks.seq } : result;
}

function containerProblem(root: string): Verification["problem"] {
  const segment = listSegments(root)
    .filter(isCompacted)
    .find((name) => withFile(auditPath(root, name), "r", hasBrokenSeal));
  if (!segment) return undefined;
  return {
    message: `audit/${segment} has changed since it was compacted, although its rows have not.`,
    remedy: "Restore it from a backup, or unpack it with `zstd -d --rm`.",
  };
}

/** The most rows that HEAD or the peaks claim. One that is missing or malformed claims none. */
export function publishedRows(root: string): number {
  const claims = [valueOrDamage(() => readHead(root)), valueOrDamage(() => readPeaks(root)?.seq)];
  return Math.max(...claims.map((claim) => (typeof claim === "number" ? claim : 0)));
}

function headProblem(head: number | undefined | KedgeError, { seq }: Tip): string | undefined {
  if (head instanceof KedgeError) return head.message;
  if (head === undefined) return seq === 0 ? undefined : `HEAD is missing, but the ledger ends at row ${seq}.`;
  return head === seq ? undefined : `HEAD says ${head}, but the ledger ends at row ${seq}.`;
}

function peaksProblem(published: ReturnType<typeof readPeaks> | KedgeError, tip: Tip): string | undefined {
  if (published instanceof KedgeError) return published.message;
  if (!published || published.seq < tip.seq) return undefined;
  if (published.seq > tip.seq) {
    return `audit/mmr/peaks.bin ends at row ${published.seq}, but the ledger ends at row ${tip.seq}.`;
  }
  return published.peaks.join() === tip.peaks.join() ? undefined : "audit/mmr/peaks.bin does not match the rows.";
}
