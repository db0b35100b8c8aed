import { fstatSync, fsyncSync, ftruncateSync, mkdirSync } from "node:fs";
import { ifPresent, syncDirectory, withFile, writeAndSync } from "../platform/durable.ts";
import { auditPath, CURRENT_SEGMENT } from "./segments.ts";

/** Durable on return. The segment is opened anew each time, because other writers replace it by rename. */
export function appendFrames(root: string, bytes: Uint8Array): void {
  mkdirSync(auditPath(root), { recursive: true, mode: 0o700 });
  withFile(auditPath(root, CURRENT_SEGMENT), "a", (fd) => {
    // An empty segment is new, or was left by a writer that died before it could sync the folders.
    if (fstatSync(fd).size === 0) {
      syncDirectory(auditPath(root));
      syncDirectory(root);
    }
    writeAndSync(fd, bytes);
  });
}

/** Durably drops whatever follows the first `size` bytes. It never lengthens the segment, nor creates it. */
export function truncateCurrent(root: string, size: number): void {
  ifPresent(() =>
    withFile(auditPath(root, CURRENT_SEGMENT), "r+", (fd) => {
      if (fstatSync(fd).size > size) ftruncateSync(fd, size);
      fsyncSync(fd);
    }),
  );
}
