// Carries out a repair plan that the owner has approved, on one of Kedge's stores or on another tool's.
import { mkdirSync, readdirSync, rmdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { publishTip } from "../ledger/head.ts";
import { toNs } from "../ledger/nanoseconds.ts";
import type { RowDraft } from "../ledger/row.ts";
import { sealRows } from "../ledger/seal.ts";
import { auditPath, CURRENT_SEGMENT } from "../ledger/segments.ts";
import { KedgeError } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import { isSystemFile } from "../model/other-programs-files.ts";
import type { Redactor } from "../model/redaction/redact.ts";
import { OWNER } from "../model/vocabulary.ts";
import { PRIVATE_FOLDER, readIfPresent, replaceFile, syncDirectory } from "../platform/durable.ts";
import { removeFile, rename } from "../platform/os/held-files.ts";
import type { StorePaths } from "../store/home/index.ts";
import type { StoreEngine } from "../store/index.ts";
import { leaseRefusal, StoreLock } from "../store/maintenance.ts";
import { hasWork, isRecorded, planRepair, type RepairPlan } from "./repair-plan.ts";
import { REPAIR_OP, type Survey, surveyStore } from "./survey.ts";
import { workingFilesWithSecrets } from "./working-files.ts";

export interface Approval {
  digest: string;
  /** Why the owner approves it. The caller has removed any secrets. */
  reason: string;
}

export interface Repair {
  plan: RepairPlan;
  /** The row that records the repair; null if there was nothing to do. */
  seq: number | null;
}

function approve(survey: Survey, redact: Redactor, { digest, reason }: Approval): Repair & { rows: RowDraft[] } {
  const plan = planRepair(survey, redact);
  if (!hasWork(plan)) return { plan, seq: null, rows: [] };
  if (plan.digest !== digest) {
    const remedy = "Run `kedge doctor --repair` to see the plan as it is now, and approve that one.";
    throw new KedgeError("CONFLICT", "That digest is not the digest of this store's plan.", remedy);
  }
  const moves = plan.moves.filter((move) => !isRecorded(survey, move));
  const extra = { digest, reason, moves: moves.length, acknowledged: plan.acknowledge.map(({ seq }) => seq) };
  const rows = [
    { actor: OWNER, op: REPAIR_OP, path: "", content_sha256: "", extra },
    ...moves.map(({ from, to, hash }) => ({
      actor: OWNER,
      op: "move",
      path: from,
      content_sha256: hash,
      extra: { to },
    })),
  ];
  return { plan, seq: survey.walk.tip.seq + 1, rows };
}

/** Fails rather than remove a file, other than the system's own. */
function removeEmptyFolder(folder: string): void {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.isFile() && isSystemFile(entry.name)) removeFile(join(folder, entry.name));
    else if (entry.isDirectory()) removeEmptyFolder(join(folder, entry.name));
  }
  rmdirSync(folder);
}

function moveFiles(root: string, { moves, folders }: Pick<RepairPlan, "moves" | "folders">): void {
  for (const { from, to } of moves) {
    mkdirSync(dirname(join(root, to)), PRIVATE_FOLDER);
    rename(join(root, from), join(root, to));
    syncDirectory(dirname(join(root, to)));
  }
  for (const folder of folders) removeEmptyFolder(join(root, folder));
}

/** On one of Kedge's stores a repair is a commit like any other, which recovery finishes or drops. */
export async function repairOwnStore(engine: StoreEngine, approval: Approval): Promise<Repair> {
  const { storePaths } = engine;
  const repair = await engine.write(
    (commit) => {
      const survey = surveyStore(storePaths);
      const { rows, ...approved } = approve(survey, engine.redact, approval);
      for (const file of workingFilesWithSecrets(survey, engine.redact)) file.redactInPlace();
      for (const row of rows) commit.record(row);
      return { ...approved, unmoved: approved.plan.moves.filter((move) => isRecorded(survey, move)) };
    },
    { urgent: true },
  );
  // The commit has moved the other files. These have their rows from a repair that was interrupted.
  moveFiles(storePaths.root, { moves: repair.unmoved, folders: repair.plan.folders });
  return { plan: repair.plan, seq: repair.seq };
}

/**
 * Another tool's store has no witness to recover by. So all the rows arrive in one rename, before any file moves,
 * and what a kill leaves undone is in the next plan.
 */
export async function repairOutsideStore(
  storePaths: StorePaths,
  redact: Redactor,
  approval: Approval,
): Promise<Repair> {
  const { root } = storePaths;
  const lock = await StoreLock.take(storePaths, LIMITS.lockWaitMs);
  try {
    const survey = surveyStore(storePaths, lock.renew);
    const { rows, plan, seq } = approve(survey, redact, approval);
    if (rows.length === 0) return { plan, seq };
    const { bytes, tip } = sealRows(survey.walk.tip, rows, toNs(Date.now()));
    const segment = auditPath(root, CURRENT_SEGMENT);
    lock.renew();
    // HEAD must exist before any row does.
    publishTip(root, survey.walk.tip);
    const grown = Buffer.concat([readIfPresent(segment) ?? Buffer.alloc(0), bytes]);
    replaceFile(segment, grown, { temp: `${segment}.tmp.repair` });
    publishTip(root, tip);
    moveFiles(root, plan);
    return { plan, seq };
  } finally {
    lock.release();
  }
}

/** Runs the refusals of a repair, and writes nothing. */
export function rehearseRepair(survey: Survey, redact: Redactor, approval: Approval): Repair {
  const refusal = survey.isUnfinished ? undefined : leaseRefusal(survey.root);
  if (refusal) throw refusal;
  const { plan, seq } = approve(survey, redact, approval);
  return { plan, seq };
}
