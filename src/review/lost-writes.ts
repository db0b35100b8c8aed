// When a sync tool copies a home between two machines that both wrote, one machine's ledger replaces the other's.
// This finds the traces of the writes that the losing ledger recorded.

import { readdirSync } from "node:fs";
import { HEADER_BYTES, readFrame } from "../ledger/frame.ts";
import { findRow } from "../ledger/lookup.ts";
import { type Row, tryParseRow } from "../ledger/row.ts";
import { readSegment } from "../ledger/segment-file.ts";
import { auditPath, CURRENT_SEGMENT } from "../ledger/segments.ts";
import type { Problem } from "../model/errors.ts";
import { isSyncCopy, isSystemFile } from "../model/other-programs-files.ts";
import { ifPresent } from "../platform/durable.ts";
import { parseMemory, readStoreFile, type StoreEngine } from "../store/index.ts";
import type { Finding } from "./compare-with-ledger.ts";

const WINDOW_BYTES = 64 * 1024;
const CAUSE = "as happens when a sync tool copies Kedge's home between two machines that both wrote";

/** A problem if the file is a revision as Kedge writes them, and is not the one that this ledger has. */
export function lostSave(engine: StoreEngine, { path, change_id, recorded }: Finding): Problem | undefined {
  const bytes = readStoreFile(engine.storePaths.root, path);
  const found = bytes instanceof Buffer ? parseMemory(bytes) : undefined;
  if (!found) return undefined;
  const known = engine.catalog.memoryById(found.id);
  const head = known && engine.revisions.read(known.hash);
  if (known && (!head || parseMemory(head)?.rev === found.rev)) return undefined;
  const { id, status } = found;
  const message = `${path} holds a save of ${id} that is not on the ledger, ${CAUSE}. It is not served.`;
  if (recorded && status === "superseded") {
    return {
      message,
      remedy: `That save retired it. To do the same, run \`kedge undo ${id}\`, then \`kedge forget ${id}\`.`,
    };
  }
  const back = `If it is yours, \`kedge review adopt ${recorded ? id : change_id}\` shows it and gets it back.`;
  return { message, remedy: recorded ? `${back} \`kedge undo ${id}\` puts the recorded text back.` : back };
}

/** The `delete` rows in a copy of the current segment that the ledger lacks. Rows that they share lie at the same offsets. */
function removalsOnlyIn(root: string, copy: string): Row[] {
  const rows: Row[] = [];
  readSegment(root, copy, WINDOW_BYTES, (file) => {
    for (let offset = 0, frame = readFrame(file, 0); typeof frame === "object"; frame = readFrame(file, offset)) {
      const row = tryParseRow(frame.payload);
      const isRemoval = row?.op === "delete";
      if (isRemoval && findRow(root, { seq: frame.seq, segment: CURRENT_SEGMENT, offset })?.chain !== row.chain)
        rows.push(row);
      offset += HEADER_BYTES + frame.payload.length;
    }
  });
  return rows;
}

/** Forgetting changes no file, so only a sync tool's copy of the ledger can show it. */
export function lostForgets({ storePaths: { root }, catalog }: StoreEngine): Problem[] {
  const entries = ifPresent(() => readdirSync(auditPath(root), { withFileTypes: true })) ?? [];
  const copies = entries.filter(
    (entry) =>
      entry.isFile() &&
      entry.name.includes(".binlog") &&
      isSyncCopy(`audit/${entry.name}`) &&
      !isSystemFile(entry.name),
  );
  return copies.flatMap(({ name }) =>
    removalsOnlyIn(root, name).flatMap(({ path, extra }) => {
      const { id, live } = catalog.files.at(path) ?? {};
      if (!id || !live) return [];
      const again = extra.mode === "purge" ? ' --purge --reason "Purged on another machine."' : "";
      return {
        message: `${id} is still served: only audit/${name} records that it was forgotten, ${CAUSE}.`,
        remedy: `Run \`kedge forget ${id}${again}\`, or remove that copy to keep the memory.`,
      };
    }),
  );
}
