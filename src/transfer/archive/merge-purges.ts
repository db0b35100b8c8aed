import type { Row } from "../../ledger/row.ts";
import { OWNER } from "../../model/vocabulary.ts";
import { EVERY_AGENT } from "../../store/db/memory-filter.ts";
import type { StoreEngine } from "../../store/engine.ts";
import { rowsAbout } from "../../store/memories/history.ts";
import { purgeMarker } from "../../store/memories/memory-file.ts";
import type { Plan } from "../../store/write/plan.ts";
import { marksOf } from "./merge-history.ts";
import type { Unpacked } from "./unpack.ts";

/** Marks as purged the memories that this store never had, so that its own exports and restores know of them too. */
export function planPurgeMarks(target: StoreEngine, archive: Unpacked, plan: Plan): void {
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
