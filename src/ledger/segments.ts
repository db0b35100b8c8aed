// Lists a ledger's segments: the files under audit/ that hold its rows, with the current one last.
import { readdirSync, statSync } from "node:fs";
import { sep } from "node:path";
import { isLeftByOthers } from "../model/other-programs-files.ts";
import { ifPresent } from "../platform/durable.ts";

export const CURRENT_SEGMENT = "current.binlog";
export const COMPACTED_ENDING = ".zst";

/** Enough to tell, without reading it, that a segment has been written to or replaced. */
export interface SegmentStamp {
  name: string;
  size: number;
  ino: string;
  ctimeNs: string;
}

export function auditPath(root: string, ...names: string[]): string {
  // `join` would normalise the whole path, for every row that is read.
  return [root, "audit", ...names].join(sep);
}

export function isCompacted(segment: string): boolean {
  return segment.endsWith(COMPACTED_ENDING);
}

/** File names in ledger order. A compacted copy is listed only where its original is gone. */
export function listSegments(root: string): string[] {
  const names = ifPresent(() => readdirSync(auditPath(root))) ?? [];
  const files = new Set(names.filter((name) => !isLeftByOthers(`audit/${name}`)));
  const originals = [...files].map((name) => (isCompacted(name) ? name.slice(0, -COMPACTED_ENDING.length) : name));
  const segments = new Set(originals.filter((name) => name.endsWith(".binlog")).sort());
  if (segments.delete(CURRENT_SEGMENT)) segments.add(CURRENT_SEGMENT);
  return [...segments].map((name) => (files.has(name) ? name : name + COMPACTED_ENDING));
}

export function sealedSegments(root: string): string[] {
  return listSegments(root).filter((name) => name !== CURRENT_SEGMENT);
}

export function stampSegments(root: string): SegmentStamp[] {
  return listSegments(root).flatMap((name) => {
    // Another process may have sealed or compacted it since the listing.
    const stats = statSync(auditPath(root, name), { bigint: true, throwIfNoEntry: false });
    return stats ? { name, size: Number(stats.size), ino: String(stats.ino), ctimeNs: String(stats.ctimeNs) } : [];
  });
}

export const currentSize = (segments: SegmentStamp[]): number =>
  segments.find(({ name }) => name === CURRENT_SEGMENT)?.size ?? 0;

export const sameSegments = (left: SegmentStamp[], right: SegmentStamp[]): boolean =>
  JSON.stringify(left) === JSON.stringify(right);
