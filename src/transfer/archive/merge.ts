// Restores into a store that has rows of its own. Chains are never merged, so it goes memory by memory.

import { findRow } from "../../ledger/lookup.ts";
import type { Row } from "../../ledger/row.ts";
import { isRefusal, orRefusal } from "../../model/errors.ts";
import { type OnProgress, startStep } from "../../model/progress.ts";
import type { LeftOut } from "../../model/schemas/transfer.ts";
import { plural } from "../../model/text.ts";
import { OWNER } from "../../model/vocabulary.ts";
import { idsPurgedHere } from "../../store/erasure/index.ts";
import {
  EVERY_AGENT,
  type MemoryEntry,
  type Plan,
  planRestoredPins,
  rowsAbout,
  type StoreEngine,
} from "../../store/index.ts";
import { purgeMarker } from "../../store/maintenance.ts";
import { mergeAccessRules, rulesLeftOut } from "./access-rules.ts";
import { HistoryMerger, marksOf } from "./merge-history.ts";
import { outsideChangeTo, QuarantineMerger, unknownFilesIn } from "./merge-quarantine.ts";
import type { Unpacked } from "./unpack.ts";

/** Marks as purged the memories that this store never had, so that its own exports and restores know of them too. */
function planPurgeMarks(target: StoreEngine, archive: Unpacked, plan: Plan): void {
  for (const theirs of archive.engine.catalog.memories(EVERY_AGENT, { isPurged: true })) {
    const { id, kind, path } = theirs;
    if (target.catalog.memoryById(id) || plan.file(path)) continue;
    const { row } = rowsAbout(archive.engine, theirs).at(-1) as { row: Row };
    const { content_sha256 } = row;
    const marks = { ...marksOf(archive, row), id };
    plan.record({ actor: OWNER, op: "put", path, content_sha256, extra: { ...marks, kind } });
    const purge_marker_size = purgeMarker(content_sha256, plan.nextSeq).length;
    const extra = { ...marks, mode: "purge", reason: "restore", redacted_sha256: content_sha256, purge_marker_size };
    plan.record({ actor: OWNER, op: "delete", path, content_sha256, extra });
    plan.erasing.add(id);
  }
}

export interface Merged {
  /** Memories that were added or brought forward, and those that this store had as they are there, or later. */
  restored: number;
  unchanged: number;
  diverged: { id: string; reason: string }[];
  /** Purged here, and so not brought back. */
  stay_purged: string[];
  left_out: LeftOut[];
}

function planBatch(
  target: StoreEngine,
  archive: Unpacked,
  plan: Plan,
  batch: MemoryEntry[],
  quarantine: QuarantineMerger,
  merged: Merged,
): void {
  const merger = new HistoryMerger(target, archive, plan);
  const purgedHere = idsPurgedHere(target.storePaths);
  for (const theirs of batch) {
    const { id } = theirs;
    const ours = target.catalog.memoryById(id);
    if (ours ? ours.purged : purgedHere.has(id)) {
      merged.stay_purged.push(id);
      continue;
    }
    try {
      const isNews = plan.attempt(() => {
        const relation = merger.merge(theirs, ours);
        const change = outsideChangeTo(archive, theirs);
        if (relation !== "ahead")
          return (change && quarantine.plan(plan, change, theirs.path)) || relation === "behind";
        const reason = "It was made to an earlier revision than this store has.";
        if (change && !quarantine.hasHad(change)) merged.left_out.push({ what: `An outside change to ${id}`, reason });
        return false;
      });
      merged[isNews ? "restored" : "unchanged"]++;
    } catch (error) {
      if (!isRefusal(error)) throw error;
      if (error.code === "PURGED") merged.stay_purged.push(id);
      else merged.diverged.push({ id, reason: error.message });
    }
  }
}

/**
 * Adds the files that are not memories, such as notes of consent. They go first, and never replace a file that is here.
 */
function planOtherFiles(target: StoreEngine, archive: Unpacked, plan: Plan, merged: Merged): void {
  for (const file of archive.engine.catalog.files.all()) {
    const { path, hash, id, live } = file;
    if (id || !live || target.catalog.files.at(path)?.hash === hash) continue;
    const [content, row] = [archive.engine.contentOf(hash, path), findRow(archive.engine.storePaths.root, file)];
    const leaveOut = (reason: string): void => void merged.left_out.push({ what: target.redact(path).text, reason });
    if (plan.file(path)) leaveOut("This store has another version of it.");
    else if (!content || !row || outsideChangeTo(archive, file))
      leaveOut("It was missing or withheld in the archived store.");
    else {
      const put = orRefusal(() => plan.attempt(() => plan.put(OWNER, path, content, marksOf(archive, row))));
      if (typeof put !== "number") leaveOut(put.message);
    }
  }
}

/** What belongs to the archive's own chain, and is not on this one too. */
function unmergeable(target: StoreEngine, { engine }: Unpacked): LeftOut[] {
  const idsOf = {
    transcript: ({ catalog }: StoreEngine) => catalog.transcripts.list().map(({ id }) => id),
    dream: ({ catalog }: StoreEngine) => catalog.dreams.all().map(({ dream_id }) => dream_id),
    "fingerprint of purged text": ({ catalog }: StoreEngine) => catalog.blocklist(),
  };
  return Object.entries(idsOf).flatMap(([what, idsIn]) => {
    const here = new Set(idsIn(target));
    const count = idsIn(engine).filter((id) => !here.has(id)).length;
    return count > 0
      ? {
          what: plural(count, what, what.replace(/\w+/, "$&s")),
          reason: "Only a restore into an empty store brings these.",
        }
      : [];
  });
}

/**
 * No memory is split between commits, so after an interruption the same restore goes on.
 * Purging what this store has is the caller's.
 */
export async function merge(
  target: StoreEngine,
  archive: Unpacked,
  dryRun: boolean,
  onProgress: OnProgress,
): Promise<Merged> {
  const empty = (): Merged => ({ restored: 0, unchanged: 0, diverged: [], stay_purged: [], left_out: [] });
  const roots = [archive.engine.storePaths.root, target.storePaths.root] as const;
  const left_out = [...(await target.read(() => unmergeable(target, archive))), ...rulesLeftOut(...roots)];
  let merged = { ...empty(), left_out };
  const write = async (build: (plan: Plan, next: Merged) => void): Promise<void> => {
    merged = await target.write(
      (plan) => {
        const next = structuredClone(merged);
        build(plan, next);
        return next;
      },
      { dryRun },
    );
  };
  const quarantine = await target.read(() => new QuarantineMerger(target, archive));
  await write((plan, next) => {
    planOtherFiles(target, archive, plan, next);
    for (const unknownFile of unknownFilesIn(archive)) quarantine.plan(plan, unknownFile);
  });
  const advance = startStep(onProgress, dryRun ? "Comparing memories" : "Restoring memories", archive.state.memories);
  for (const batch of archive.engine.catalog.pagesOfMemories(EVERY_AGENT, { isPurged: false })) {
    await write((plan, next) => planBatch(target, archive, plan, batch, quarantine, next));
    batch.forEach(advance);
  }
  if (dryRun) return merged;
  await target.locked(async () => mergeAccessRules(...roots));
  await write((plan) => planRestoredPins(target, archive.engine, plan));
  // Purge marks come last, as an erasure also deletes the unpacked archive.
  await write((plan) => planPurgeMarks(target, archive, plan));
  return merged;
}
