import { mkdirSync, unlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import type { RowDraft } from "../../ledger/row.ts";
import { CAN_SYNC_FOLDERS, PRIVATE_FOLDER, replaceFile } from "../../platform/durable.ts";
import { sha256Hex } from "../../platform/hash.ts";
import { whenReleased } from "../../platform/os/held-files.ts";
import { writeNewFile } from "../../platform/os/new-file.ts";
import { obstacleTo } from "./path-checks.ts";
import { findStoreFile, IRREGULAR, setAside } from "./store-files.ts";

export const memoryTemp = (root: string): string => join(root, "audit", "memory.tmp");

/** What a path must hold after a batch (nothing, once moved away), and what it held on the way. */
interface Target {
  hash: string | undefined;
  earlier: string[];
}

function targetsOf(rows: RowDraft[]): Map<string, Target> {
  const targets = new Map<string, Target>();
  const aim = (path: string, hash: string | undefined, before?: unknown): void => {
    const known = targets.get(path);
    const earlier = [...(known?.earlier ?? []), known?.hash, before].filter((item) => typeof item === "string");
    targets.set(path, { hash, earlier });
  };
  for (const { op, path, content_sha256: hash, extra } of rows) {
    if (op === "put") aim(path, hash, extra.before_sha256);
    if (op === "move") {
      aim(path, undefined, hash);
      aim(String(extra.to), hash);
    }
  }
  return targets;
}

/** What a write that was cut short leaves: a start of the right bytes, perhaps padded with zeros. */
function isTorn(found: Buffer, wanted: Buffer): boolean {
  const written = found.subarray(0, found.findLastIndex((byte) => byte !== 0) + 1);
  return written.equals(wanted.subarray(0, written.length));
}

/**
 * Brings the files into line with committed rows, for a commit and for its recovery alike. It replaces only a file
 * that is absent, torn or an earlier revision; anything else is someone's edit, and stays to be withheld.
 * Returns the files and folders that are yet to be synced.
 */
export function materialise(root: string, rows: RowDraft[], contentOf: (hash: string) => Buffer | undefined): string[] {
  const files: string[] = [];
  const folders = new Set<string>();
  for (const [path, { hash, earlier }] of targetsOf(rows)) {
    const file = join(root, path);
    // The plan checked the folder, but recovery can come long after it.
    if (!folders.has(dirname(file)) && obstacleTo(root, dirname(path))) continue;
    const wanted = hash === undefined ? undefined : contentOf(hash);
    let found = findStoreFile(root, path);
    if (found === IRREGULAR) continue;
    const isEarlier = found !== undefined && earlier.includes(sha256Hex(found));
    if (!wanted) {
      if (hash !== undefined || !isEarlier) continue;
      whenReleased(() => unlinkSync(file));
    } else if (isEarlier) {
      replaceFile(file, wanted, { temp: memoryTemp(root) });
    } else {
      if (found && !found.equals(wanted) && isTorn(found, wanted)) {
        setAside(root, path);
        found = undefined;
      }
      if (!folders.has(dirname(file))) {
        const first = mkdirSync(dirname(file), PRIVATE_FOLDER);
        for (let made = dirname(file); first && made.length >= first.length; made = dirname(made))
          folders.add(dirname(made));
      }
      if (found || !writeNewFile(file, wanted).isSyncedWithFolder) files.push(file);
    }
    folders.add(dirname(file));
  }
  return CAN_SYNC_FOLDERS ? [...files, ...folders] : files;
}
