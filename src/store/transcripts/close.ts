import { lstatSync } from "node:fs";
import { dirname, join } from "node:path";
import { toMs } from "../../ledger/nanoseconds.ts";
import { isoTime } from "../../model/dates.ts";
import { replaceFile } from "../../platform/durable.ts";
import { sha256Hex } from "../../platform/hash.ts";
import { removeFile } from "../../platform/os/held-files.ts";
import { compress } from "../../platform/zstd.ts";
import { keyFile } from "../home/keys.ts";
import type { EngineParts } from "../write/engine-parts.ts";
import { checkFolder } from "../write/path-checks.ts";
import type { Plan } from "../write/plan.ts";
import { findStoreFile } from "../write/store-files.ts";
import { clearMarker, readMarker, sessionsTemp } from "./active-marker.ts";
import { type Body, makeFolderOf, packedPath, readBody, salvageBody } from "./body.ts";
import type { TranscriptEntry } from "./transcript-rows.ts";
import { keyName } from "./turns.ts";

interface Closing {
  actor: string;
  reason: string;
}

/** Brings a closed transcript's files into line with its rows. It may be run again after a kill at any point. */
export function settleFiles({ storePaths, catalog }: EngineParts, id: string): void {
  const { root } = storePaths;
  const entry = catalog.transcripts.byId(id);
  if (!entry || entry.ended_ms === null) return;
  checkFolder(root, dirname(entry.path));
  if (entry.purged_ms !== null) {
    const times = { original_started_at: isoTime(entry.started_ms), purged_at: isoTime(entry.purged_ms) };
    const note = JSON.stringify({ session_id: entry.id, ...times, tombstone: true });
    if (String(findStoreFile(root, packedPath(entry))) !== note) {
      makeFolderOf(root, entry.path);
      replaceFile(join(root, packedPath(entry)), note, { temp: sessionsTemp(root) });
    }
    removeFile(keyFile(storePaths, keyName(entry.id)));
  }
  // The open file is the last copy until the compressed one is there.
  if (lstatSync(join(root, packedPath(entry)), { throwIfNoEntry: false })) removeFile(join(root, entry.path));
  if (readMarker(root) === entry.id) clearMarker(root);
}

function recordEnd(plan: Plan, entry: TranscriptEntry, { frames, bytes }: Body, { actor, reason }: Closing): number {
  const latest = frames.reduce((ms, { tsNs }) => Math.max(ms, toMs(tsNs)), entry.started_ms);
  const extra = {
    session_id: entry.id,
    ended_at: isoTime(Math.max(latest, Date.now())),
    ended_reason: reason,
    turns_count: frames.length,
    binlog_hash: sha256Hex(bytes),
  };
  return plan.record({ actor, op: "session.end", path: packedPath(entry), content_sha256: "", extra });
}

export function planEnd(
  engine: EngineParts,
  plan: Plan,
  entry: TranscriptEntry,
  closing: Closing,
): { seq: number; turns: number } {
  const { root } = engine.storePaths;
  plan.access.enforce(closing.actor, packedPath(entry), "put");
  const body = readBody(root, entry);
  plan.beforeRows.push(() => {
    makeFolderOf(root, entry.path);
    replaceFile(join(root, packedPath(entry)), compress(body.bytes), { temp: sessionsTemp(root) });
  });
  plan.afterRows.push(() => settleFiles(engine, entry.id));
  return { seq: recordEnd(plan, entry, body, closing), turns: body.frames.length };
}

/** Replaces the turns with a note, and keeps the rows. Damage to them must not keep them on the disk. */
export function planExpiry(engine: EngineParts, plan: Plan, entry: TranscriptEntry, closing: Closing): void {
  const { actor, reason } = closing;
  const path = packedPath(entry);
  plan.access.enforce(actor, path, "delete");
  checkFolder(engine.storePaths.root, dirname(path));
  if (entry.ended_ms === null) recordEnd(plan, entry, salvageBody(engine.storePaths.root, entry), closing);
  const extra = { session_id: entry.id, original_started_at: isoTime(entry.started_ms), purged_at: plan.now, reason };
  plan.record({ actor, op: "session.purged", path, content_sha256: "", extra });
  plan.afterRows.push(() => settleFiles(engine, entry.id));
}
