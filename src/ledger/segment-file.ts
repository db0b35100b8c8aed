import { withFile } from "../platform/durable.ts";
import { compactedSource } from "./compacted.ts";
import { FileWindow, plainSource } from "./file-window.ts";
import { auditPath, isCompacted } from "./segments.ts";

/** Reads a segment's frames, compacted or not. Undefined if it is compacted and cannot be decoded. */
export function readSegment<T>(
  root: string,
  segment: string,
  windowBytes: number,
  use: (file: FileWindow) => T,
): T | undefined {
  return withFile(auditPath(root, segment), "r", (fd) => {
    const source = isCompacted(segment) ? compactedSource(fd) : plainSource(fd);
    return source && use(new FileWindow(source, windowBytes));
  });
}
