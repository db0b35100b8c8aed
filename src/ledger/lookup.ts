import { basename } from "node:path";
import { systemCode } from "../model/errors.ts";
import { withFile } from "./durable.ts";
import { FileWindow } from "./file-window.ts";
import { readFrame } from "./frame.ts";
import { type Row, tryParseRow } from "./row.ts";
import { auditPath } from "./segments.ts";

const WINDOW_BYTES = 4096;

/** One row from a known place, or undefined if none can be read there. Only its CRC is checked, not the chain. */
export function readFrameAt(root: string, segment: string, offset: number): { seq: number; row: Row } | undefined {
  if (segment !== basename(segment)) return undefined;
  try {
    const frame = withFile(auditPath(root, segment), "r", (fd) => readFrame(new FileWindow(fd, WINDOW_BYTES), offset));
    if (typeof frame === "string") return undefined;
    const row = tryParseRow(frame.payload);
    return row && { seq: frame.seq, row };
  } catch (error) {
    if (systemCode(error)) return undefined;
    throw error;
  }
}
